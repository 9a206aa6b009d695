"""Everything that the report says about one pair."""

from dataclasses import dataclass
from typing import Any

from taxasift.answer.concluding import Answer
from taxasift.curation import Diagnostics, Ledger
from taxasift.data.pair import Pair
from taxasift.grid.optimism import Optimism
from taxasift.grid.selections import Selections
from taxasift.grid.splits import Splits
from taxasift.grid.trials import Trials


@dataclass(frozen=True)
class PairResults:
    """A stage that has not run for the current data and settings is None.

    Attributes
    ----------
    settings : dict
        The pair's resolved parameters: `curation`, `validation`, `selection` and `modelling`.
    checksums : dict
        The SHA-256 of each input file, by name. It is empty for the simulated demo.
    optimism : Optimism, optional
        Only where the grid asks for `select_then_split`.
    """

    dataset: str
    target: str
    settings: dict[str, Any]
    checksums: dict[str, str]
    pair: Pair | None
    ledger: Ledger | None
    diagnostics: Diagnostics | None
    splits: Splits | None
    selections: Selections | None
    trials: Trials | None
    answer: Answer | None
    optimism: Optimism | None = None

    @property
    def name(self) -> str:
        return f"{self.dataset}.{self.target}"
