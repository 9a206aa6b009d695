from collections.abc import Callable

import pandas as pd

from taxasift.answer.alignment import known_taxa
from taxasift.answer.final_model import FinalModel
from taxasift.answer.new_samples import NewSamples, predict_community
from taxasift.errors import InputError
from taxasift.io import Community
from taxasift.project.pairs import Curation
from taxasift.report.tables import prediction_files


def predict_samples(
    model: FinalModel | None, read: Callable[[pd.Index], Community], curation: Curation
) -> NewSamples:
    """Apply the recommended workflow. A table may suit only some of a study's pairs."""
    if model is None:
        return NewSamples(
            refusal="there is no model for the current settings. Use `kedro run` first."
        )
    try:
        return predict_community(model, read(known_taxa(model.fitted.pair)), curation.target)
    except InputError as error:
        return NewSamples(refusal=str(error))


def publish_predictions(**by_pair: NewSamples | None) -> dict[str, bytes]:
    """Make the plain tables, or stop if no pair could use the new table."""
    outcomes = {name: outcome for name, outcome in by_pair.items() if outcome is not None}
    if all(outcome.refusal for outcome in outcomes.values()):
        reasons: dict[str, list[str]] = {}
        for name, outcome in outcomes.items():
            reasons.setdefault(outcome.refusal, []).append(name)
        raise InputError("\n".join(f"{', '.join(names)}: {why}" for why, names in reasons.items()))
    return prediction_files(outcomes)
