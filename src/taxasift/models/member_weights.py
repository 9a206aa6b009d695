"""The weights of a blend's members, from their held-out predictions and a prior."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# The log odds that a whole unit of a class's indicator is worth, before any evidence.
_SHARPNESS = 4.5
# The prior standard deviation of a class's offset from its log frequency.
_OFFSET_SPREAD = 0.3


def learn_weights(
    held_out: np.ndarray,
    outputs: np.ndarray,
    prior: np.ndarray,
    evidence: float,
    classifies: bool,
    leeway: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """The most probable weights on the members' departures from the mean output, and intercepts.

    The blend is a number, or the logarithms of class probabilities up to a constant. Each weight
    is its prior share, times a factor of its own, times one common to all. Factors are log-normal,
    so weights stay positive and leave the prior only as far as the data insist. The common factor
    undoes shrinkage or overconfidence; with the intercepts, it calibrates probabilities.

    Parameters
    ----------
    held_out : ndarray of shape (n_members, n_samples, n_outputs)
    evidence : float
        How many independent samples the held-out predictions are worth.
    leeway : float
        Scales the prior spread of all factors and intercepts.
    """
    mean, n_members = outputs.mean(axis=0), len(prior)
    departures = (held_out - mean).reshape(n_members, -1)
    if classifies:
        loss, centre, spread, prior = _log_loss, np.log(mean), _OFFSET_SPREAD, _SHARPNESS * prior
    else:
        loss, centre, spread = _log_squared_error, mean, 0.0

    def blend_at(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        common, own, offsets = np.split(leeway * point, [1, 1 + n_members])
        return prior * np.exp(common + own), centre + spread * offsets

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights, intercepts = blend_at(point)
        value, slope = loss((weights @ departures).reshape(outputs.shape) + intercepts, outputs)
        own = weights * (departures @ slope.ravel())
        gradient = np.r_[own.sum(), own, spread * slope.sum(axis=0)]
        return evidence * value + point @ point / 2, leeway * evidence * gradient + point

    start = np.zeros(1 + n_members + len(mean))
    return blend_at(minimize(objective, start, jac=True, bounds=[(-10, 10)] * len(start)).x)


def _log_loss(blended: np.ndarray, outputs: np.ndarray) -> tuple[float, np.ndarray]:
    # As in Platt's scaling, a few samples without an error do not prove certainty.
    softened = (len(outputs) * outputs + outputs.mean(axis=0)) / (len(outputs) + 1)
    logs = log_softmax(blended, axis=1)
    return -(softened * logs).sum() / len(outputs), (np.exp(logs) - softened) / len(outputs)


def _log_squared_error(blended: np.ndarray, outputs: np.ndarray) -> tuple[float, np.ndarray]:
    """The Gaussian loss per sample, at the noise level that suits it best."""
    errors = blended - outputs
    total = np.square(errors).sum() + 1e-9
    return np.log(total) / 2, errors / total
