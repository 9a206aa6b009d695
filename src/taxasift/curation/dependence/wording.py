"""What the user is told about a unit, and the line that deals with it."""

import json

import numpy as np
import pandas as pd
import yaml

from taxasift.curation.dependence.candidates import Candidate
from taxasift.curation.dependence.orders import Drift
from taxasift.curation.dependence.samples import Samples, level_means, numbered
from taxasift.curation.dependence.units import Unit
from taxasift.errors import quote_some

_FEWEST_GROUPS = 5


def setting(key: str, value: str | list[str] | dict[str, str]) -> str:
    """One line of YAML, in backticks."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6)
    text = text.strip()[1:-1]
    return f"`{key}: {json.dumps(value) if chr(10) in text else text}`"


def who(candidate: Candidate, ids: pd.Index) -> str:
    """The samples that a candidate ties together, as the subject of a sentence."""
    sizes = np.bincount(candidate.levels)
    example = quote_some(ids[candidate.levels == np.argmax(sizes > 1)], 3)
    if candidate.kind == "near-copies":
        return f"The samples in {(sizes > 1).sum():,} sets of near-copies (such as {example})"
    if candidate.kind == "pattern":
        return f"Samples whose IDs share a stem (such as {example})"
    return f"Samples with the same {candidate.name!r}"


def evidence(unit: Unit, alike: list[Unit], ids: pd.Index) -> str:
    score, _, lost = unit.survival
    columns = [each.candidate for each in alike if each.candidate.kind == "column"]
    others = quote_some([each.name for each in columns if each is not unit.candidate], 3)
    return (
        f"{who(unit.candidate, ids)} resemble each other beyond what the target explains, and "
        f"holding them out together takes a quick model's R2 from {score:.2f} to "
        f"{score - lost:.2f}." + f" Much the same holds for {others}." * bool(others)
    )


def drifting(drift: Drift) -> str:
    inside = "dates" if drift.order.is_dated else "numbers"
    along = repr(drift.order.name) if drift.order.name else f"the {inside} in the sample IDs"
    return (
        f"The communities and the target both drift along {along} (autocorrelations "
        f"{drift.community:.2f} and {drift.target:.2f})"
    )


def remedy(candidate: Candidate, samples: Samples, covariates: list[str]) -> str:
    """The line to write. It is never one that curation would refuse."""
    name, levels, is_given = candidate.name, candidate.levels, ~candidate.is_missing
    if candidate.kind == "near-copies":
        return (
            "Name them in a column for `group`, or list all but one of each under `drop_samples`."
        )
    line = setting("group", {"pattern": name} if candidate.kind == "pattern" else name)
    varies_within = (
        np.abs(samples.outcome - level_means(samples.outcome, levels)[levels]).max() > 1e-4
    )
    can_adjust = candidate.kind == "column" and varies_within
    adjust = f"Set {setting('covariates', [*covariates, name])} to adjust for it"
    if is_given.mean() < 0.5 or (
        samples.has_classes and not samples.outcome[is_given].any(0).all()
    ):
        return (
            f"{(~is_given).sum():,} samples have no {name!r}. Give each a value, and name that "
            "column as `group`."
        )
    if samples.has_classes:
        n_levels = (level_means(samples.outcome[is_given], numbered(levels[is_given])) > 0).sum(0)
        if (n_levels > 1).sum() < 2:
            return (
                "A whole class lies in one such group, so the group and the target cannot be told "
                "apart: that takes several groups in each class."
            )
    if can_adjust and levels.max() + 1 < _FEWEST_GROUPS:
        return f"{adjust}."
    dropping = f", which drops the {(~is_given).sum():,} without a value" * (not is_given.all())
    n_groups = samples.groups.max() + 1
    if n_groups < min(levels.max(), len(samples)):
        dropping += ", or keep each in one group with `drop_samples`"
    return f"Set {line} to keep them together{dropping}."
