"""From a dataset as read to a dataset-target pair, with an account of all that was dropped."""

from taxasift.curation.curating import curate
from taxasift.curation.diagnostics import Diagnostics, diagnose
from taxasift.curation.ledger import Ledger
from taxasift.curation.targets import infer_task, observed_values

__all__ = [
    "Diagnostics",
    "Ledger",
    "curate",
    "diagnose",
    "infer_task",
    "observed_values",
]
