"""What the selectors kept."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from taxasift.engine.fits import FAILED, OK
from taxasift.plan.workflows import Workflow
from taxasift.validation.split import Split

PLACE = ["transform", "selector", "repeat", "fold"]


@dataclass(frozen=True)
class Selection:
    """One selector's result after one transform, in one split.

    Attributes
    ----------
    features : list of str, optional
        Best first, out of `n_available`. None stands for all of them.
    scores, votes : list
        For each feature, its score and the number of an ensemble's members that chose it.
    tuned : list
        The name and chosen value of each tuned setting.
    inner_features : list
        What it keeps in each inner split, where a cut between classes is set on those.
    """

    transform: str
    selector: str
    repeat: int
    fold: int
    status: str = OK
    features: list[str] | None = None
    scores: list[float] = field(default_factory=list)
    votes: list[int] = field(default_factory=list)
    seconds: float = 0.0
    n_available: int = 0
    tuned: list[list[str]] = field(default_factory=list)
    inner_features: list[list[str] | None] = field(default_factory=list)


@dataclass(frozen=True)
class Selections:
    each: list[Selection]

    def of(self, workflow: Workflow, split: Split) -> Selection:
        return self._by_place[*workflow.selection, split.repeat, split.fold]

    @cached_property
    def _by_place(self) -> dict[tuple, Selection]:
        return {(s.transform, s.selector, s.repeat, s.fold): s for s in self.each}

    @cached_property
    def features(self) -> pd.DataFrame:
        """One row per kept feature: PLACE, `feature, rank, score, votes`."""
        sizes = [len(each.scores) for each in self.each]
        places = pd.DataFrame(self._by_place.keys(), columns=PLACE)
        return (
            places.take(places.index.repeat(sizes))
            .reset_index(drop=True)
            .assign(
                feature=pd.Categorical(list(chain(*(each.features or [] for each in self.each)))),
                rank=np.concatenate([np.arange(size) + 1 for size in sizes]),
                score=np.fromiter(chain(*(each.scores for each in self.each)), float),
                votes=np.fromiter(chain(*(each.votes for each in self.each)), int),
            )
        )

    @property
    def is_provisional(self) -> bool:
        """Whether a fit failed, so that the next run should try it again."""
        return any(each.status.startswith(FAILED) for each in self.each)
