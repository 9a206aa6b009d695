"""The groups of samples that the user declares."""

import pandas as pd

from taxasift.curation.ledger import Bookkeeper
from taxasift.curation.values import as_labels, without_missing
from taxasift.errors import InputError, quote_some
from taxasift.io.identifiers import parts_of_ids
from taxasift.spec.targets import GroupPattern


def group_labels(book: Bookkeeper, group: str | GroupPattern) -> pd.Series:
    """Each sample's group, or "" where it has none."""
    if isinstance(group, str):
        return as_labels(without_missing(book.column(group)))
    samples = book.community.table.samples
    labels = pd.Series(parts_of_ids(samples, group.pattern), samples, dtype=object)
    if len(unmatched := samples[(labels == "").to_numpy() & book.kept]):
        raise InputError(
            f"The `group` pattern {group.pattern!r} does not fit the samples "
            f"{quote_some(unmatched)}. Widen the pattern, or drop them."
        )
    return labels


def check_groups(groups: pd.Series, classes: pd.Series | None, book: Bookkeeper) -> None:
    name = repr(groups.name) if groups.name else "the pattern"
    if groups.nunique() < 2:
        raise InputError(
            f"`group` {name} puts all samples in {groups.iloc[0]!r}, so none can be held out. "
            "Choose another column, or `group: none`."
        )
    book.notes.append(f"Samples fall into {groups.nunique():,} groups by {name}.")
    if classes is None:
        return
    n_groups = groups.groupby(classes).nunique()
    confined = n_groups.index[n_groups == 1]
    if (n_groups > 1).sum() < 2:
        raise InputError(
            f"`group` {name} coincides with the class: all samples of {quote_some(confined)} lie "
            "in one group each, so group and class cannot be told apart. Choose a group that cuts "
            "across the classes, or `group: none`."
        )
    if len(confined):
        book.notes.append(
            f"The classes {quote_some(confined)} each lie in one group, so they cannot be "
            "predicted when that group is held out."
        )
