"""The stored form of a pair's choices of taxa."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from taxasift.grid.cells import FAILED
from taxasift.grid.choices import Choice, Names
from taxasift.grid.splits import Part

FIT = ["transform", "selector", "repeat", "fold"]


@dataclass(frozen=True)
class Selections:
    """What each selector kept in each outer fold.

    Attributes
    ----------
    fits : DataFrame
        `transform, selector, repeat, fold, status, n_features, select_seconds, n_available`.
        `n_features` is missing for the selector that keeps everything.
    features : DataFrame
        `transform, selector, repeat, fold, feature, rank, score, votes`, in the order of `fits`.
        `votes` is the number of an ensemble's members that chose the feature.
    """

    fits: pd.DataFrame
    features: pd.DataFrame

    @classmethod
    def of(cls, parts: list[Part], by_part: list[dict[Names, Choice]]) -> Self:
        keys = [
            (*names, part.repeat, part.fold)
            for part, named in zip(parts, by_part, strict=True)
            for names in named
        ]
        choices = [choice for named in by_part for choice in named.values()]
        fits = pd.DataFrame(keys, columns=FIT).assign(
            status=[choice.status for choice in choices],
            n_features=[np.nan if c.features is None else len(c.features) for c in choices],
            select_seconds=[choice.seconds for choice in choices],
            n_available=[choice.n_available for choice in choices],
        )
        sizes = [len(choice.scores) for choice in choices]
        features = fits.loc[fits.index.repeat(sizes), FIT].reset_index(drop=True)
        features["feature"] = pd.Categorical(list(chain(*(c.features or [] for c in choices))))
        features["rank"] = np.concatenate([np.arange(size) + 1 for size in sizes])
        features["score"] = np.fromiter(chain(*(choice.scores for choice in choices)), float)
        features["votes"] = np.fromiter(chain(*(choice.votes for choice in choices)), int)
        return cls(fits, features)

    def choices(self) -> list[dict[Names, Choice]]:
        """For each outer split, each selector's features and status."""
        names, start = self.features["feature"].tolist(), 0
        by_part: dict[tuple[int, int], dict[Names, Choice]] = {}
        for transform, selector, repeat, fold, status, size, seconds, _ in self.fits.to_numpy():
            features = None if np.isnan(size) else names[start : (start := start + int(size))]
            choice = Choice(status, features, seconds=seconds)
            by_part.setdefault((repeat, fold), {})[transform, selector] = choice
        return list(by_part.values())

    @property
    def is_provisional(self) -> bool:
        """Whether a cell failed, so that the next run should try it again."""
        return bool(self.fits["status"].str.startswith(FAILED).any())
