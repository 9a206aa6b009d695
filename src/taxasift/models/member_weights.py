"""The weights of a blend's members, from their held-out predictions and a prior."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# The log odds that a whole unit of a class's indicator is worth, before any evidence.
_SHARPNESS = 4.5


def learn_weights(
    held_out: np.ndarray, outputs: np.ndarray, prior: np.ndarray, evidence: float, classifies: bool
) -> np.ndarray:
    """The most probable weights on the members' departures from the mean output.

    Each weight is its prior share, times a factor of its own, times one common to all. Factors
    are log-normal, so weights stay positive and leave the prior only as far as the data insist.
    The common factor undoes shrinkage or overconfidence, and so calibrates probabilities.

    Parameters
    ----------
    held_out : ndarray of shape (n_members, n_samples, n_outputs)
    evidence : float
        How many independent samples the held-out predictions are worth.
    """
    mean = outputs.mean(axis=0)
    departures = (held_out - mean).reshape(len(prior), -1)
    loss = _log_loss if classifies else _log_squared_error

    def weights_at(log_factors: np.ndarray) -> np.ndarray:
        return prior * (_SHARPNESS if classifies else 1) * np.exp(log_factors[1:] + log_factors[0])

    def objective(log_factors: np.ndarray) -> tuple[float, np.ndarray]:
        weights = weights_at(log_factors)
        value, slope = loss((weights @ departures).reshape(outputs.shape), outputs, mean)
        own = evidence * weights * (departures @ slope.ravel())
        return evidence * value + log_factors @ log_factors / 2, np.r_[own.sum(), own] + log_factors

    start = np.zeros(len(prior) + 1)
    return weights_at(minimize(objective, start, jac=True, bounds=[(-10, 10)] * len(start)).x)


def log_probabilities(departures: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    return log_softmax(departures + np.log(frequencies), axis=1)


def _log_loss(blended: np.ndarray, outputs: np.ndarray, mean: np.ndarray) -> tuple:
    # As in Platt's scaling, a few samples without an error do not prove certainty.
    softened = (len(outputs) * outputs + mean) / (len(outputs) + 1)
    logs = log_probabilities(blended, mean)
    return -(softened * logs).sum() / len(outputs), (np.exp(logs) - softened) / len(outputs)


def _log_squared_error(blended: np.ndarray, outputs: np.ndarray, mean: np.ndarray) -> tuple:
    """The Gaussian loss per sample, at the noise level that suits it best."""
    errors = blended + mean - outputs
    total = np.square(errors).sum() + 1e-9
    return np.log(total) / 2, errors / total
