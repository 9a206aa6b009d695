"""Covariates and depth as the columns that results are adjusted for."""

from collections.abc import Callable, Hashable
from functools import cache
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline
from scipy.special import fdtrc
from scipy.stats import rankdata

from taxasift.data.design import Design
from taxasift.data.pair import Pair
from taxasift.matrices.kernels import view_of
from taxasift.matrices.projections import span_of, standardised, without
from taxasift.validation.units import are_strata, known_groups

_SAMPLES_FOR_CURVE = 40
# The pieces of ever more flexible splines.
_PIECES = (1, 4, 9)
_MOST_CATEGORIES = 300
_N_TAXA, _N_AXES = 200, 8
_EVIDENCE = 0.01
_MOST_INTERACTING = 8

_Responses: TypeAlias = Callable[[], np.ndarray]


def depth_columns(depths: np.ndarray, n_units: int) -> np.ndarray:
    """A rare taxon's log count follows depth on a curve, since it cannot fall below zero."""
    logs = np.log(depths / np.median(depths)).round(6)
    return np.vander(logs, 4 if n_units >= _SAMPLES_FOR_CURVE else 2)[:, :-1]


def plain_columns(design: Design) -> np.ndarray:
    """One column per number and per level of text, of shape (n_samples, n_columns).

    A missing number becomes zero and gets an indicator, so no sample is lost and no sample's
    value is borrowed for another. The columns may be collinear.
    """
    columns = (_plain(values) for _, values in design.covariates.items())
    return np.column_stack([np.empty((len(design.samples), 0)), *columns])


def _plain(values: pd.Series) -> np.ndarray:
    if not pd.api.types.is_numeric_dtype(values):
        return pd.get_dummies(values).to_numpy(float)
    missing = ~np.isfinite(numbers := values.to_numpy(float))
    return np.column_stack([np.where(missing, 0, numbers), missing][: 1 + int(missing.any())])


def covariate_columns(pair: Pair) -> np.ndarray:
    """The plain columns, and the curves, categories and interactions that the data ask for."""
    return np.column_stack([np.empty((len(pair.y), 0)), *covariate_terms(pair).values()])


def covariate_terms(pair: Pair) -> dict[str, np.ndarray]:
    """The columns of each covariate and interaction, under a description of it.

    The shape is the simplest that no richer one beats, on the target or the community's main axes.
    """
    covariates = pair.design.covariates
    responses = cache(lambda: _responses(pair))
    units = known_groups(pair.design)
    if units is None or are_strata(pair.task.contrasts(pair.y), units):
        units = np.arange(len(pair.y))
    shapes, terms = _shapes(covariates.select_dtypes("number"), units, responses), {}
    for name, values in covariates.items():
        if name in shapes:
            words, columns = shapes[name]
            terms[f"{name} (as {words})"] = np.column_stack([_plain(values), columns])
        else:
            terms[str(name)] = _plain(values)
    return terms | _interactions(covariates, list(terms.values()), units, responses)


def _interactions(
    covariates: pd.DataFrame, terms: list[np.ndarray], units: np.ndarray, responses: _Responses
) -> dict[str, np.ndarray]:
    pairs, found = list(combinations(covariates.columns[:_MOST_INTERACTING], 2)), {}
    for first, second in pairs:
        values = pd.MultiIndex.from_arrays([units, covariates[first], covariates[second]])
        rows = np.flatnonzero(~values.duplicated())
        a, b = (standardised(_plain(covariates[name])) for name in (first, second))
        n_terms = a.shape[1] * b.shape[1] + sum(term.shape[1] for term in terms)
        if not a.size or not b.size or n_terms > min(len(rows) / 3, _MOST_CATEGORIES):
            continue
        products = (a[:, :, None] * b[:, None]).reshape(len(a), -1)
        forms = np.hstack(terms), np.hstack([*terms, products])
        bases = [span_of(standardised(form[rows])) for form in forms]
        if _simplest(bases, responses()[rows], _EVIDENCE / len(pairs)):
            found[f"the interaction of {first} and {second}"] = products
    return found


def _shapes(
    numeric: pd.DataFrame, units: np.ndarray, responses: _Responses
) -> dict[Hashable, tuple[str, np.ndarray]]:
    """Each number's shape, in words and as columns beside its straight line."""
    shapes = {}
    for name, column in numeric.items():
        values = column.to_numpy(float)
        known = np.flatnonzero(np.isfinite(values))
        # A subject's samples share an age and much else, which is no evidence about age.
        rows = known[~pd.DataFrame({"u": units[known], "v": values[known]}).duplicated()]
        ladder = _ladder(values[known], len(rows))
        if not ladder:
            continue
        # A bend too slight to show can still mislead, so a study that can afford a curve gets one.
        ladder = ladder[len(rows) >= _SAMPLES_FOR_CURVE * numeric.shape[1] and len(ladder) > 1 :]
        at = known.searchsorted(rows)
        bases = [_with_line(columns[at], values[rows]) for _, columns in ladder]
        words, chosen = ladder[_simplest(bases, responses()[rows])]
        columns = np.zeros((len(values), chosen.shape[1]))
        columns[known] = chosen
        shapes[name] = words, columns
    return shapes


def _ladder(values: np.ndarray, n_rows: int) -> list[tuple[str, np.ndarray]]:
    """Ever richer shapes, as far as the rows can carry them."""
    levels, level_of = np.unique(values, return_inverse=True)
    if len(levels) < 3:
        return []
    ladder = [("a straight line", np.empty((len(values), 0)))]
    # On ranks, a curve bends where the samples are, however skewed the values.
    ranks = rankdata(values) / (len(values) + 1)
    for n_pieces in _PIECES:
        if n_pieces + 4 < len(levels) and n_pieces + 4 <= n_rows / 3:
            knots = np.r_[0, 0, 0, np.linspace(0, 1, n_pieces + 1), 1, 1, 1]
            ladder.append(("a curve", BSpline.design_matrix(ranks, knots, 3).toarray()))
    if len(levels) <= min(0.6 * n_rows, _MOST_CATEGORIES):
        ladder.append(("categories", np.eye(len(levels))[level_of]))
    return ladder


def _with_line(columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    return span_of(standardised(np.column_stack([values, columns])))


def _simplest(bases: list[np.ndarray], responses: np.ndarray, level: float = _EVIDENCE) -> int:
    responses = standardised(responses)
    errors = [(without(responses, basis) ** 2).sum(axis=0) + 1e-9 for basis in bases]
    freedoms = [len(responses) - 1 - basis.shape[1] for basis in bases]

    def beats(rich: int, plain: int) -> bool:
        spent = max(freedoms[plain] - freedoms[rich], 1)
        ratios = np.maximum(errors[plain] / errors[rich] - 1, 0) * freedoms[rich] / spent
        return bool((fdtrc(spent, freedoms[rich], ratios) * len(ratios) < level).any())

    steps = range(len(bases))
    return next(plain for plain in steps if not any(beats(r, plain) for r in steps[plain + 1 :]))


def _responses(pair: Pair) -> np.ndarray:
    counts = pair.table.counts
    common = np.argsort(-np.bincount(counts.indices), kind="stable")[:_N_TAXA]
    logs = standardised(view_of(counts[:, common], pair.table.totals, "log").toarray())
    axes = np.linalg.eigh(logs.T @ logs)[1][:, -min(_N_AXES, len(logs) // 2) :]
    return np.column_stack([pair.task.contrasts(pair.y, ranked=True), logs @ axes])
