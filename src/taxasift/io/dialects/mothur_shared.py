"""mothur's .shared file, which may hold every sample once for each label, such as 0.03."""

import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described

_SIZE = "num(otu|asv|phylo(type)?)s"


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("label", "group", _SIZE)):
        return None
    page.file.refuse(["count_column"])
    size = next(at for at, key in enumerate(columns.keys) if key.startswith("num"))
    about = (columns.position("label"), columns.position("group"), size)
    otus = [at for at, name in enumerate(columns.names) if name and at not in about]
    # Some versions repeat the header above each label.
    columns = columns.rows(columns.texts("label") != "label")
    labels = columns.texts("label")
    is_repeat = pd.Index(columns.texts("group")).duplicated(keep=False)
    if len(choices := list(dict.fromkeys(labels[is_repeat]))) > 1:
        if (label := page.rank or "0.03") not in choices:
            raise InputError(
                f"{page.file} holds the samples once for each of the labels "
                f"{quote_some(choices)}. Choose one, as in `rank: '{choices[0]}'`."
            )
        page.remarks.notes.append(f"Of the labels {quote_some(choices)}, only {label!r} was read.")
        columns = columns.rows(labels == label)
        # Coarser labels have fewer OTUs, and so shorter rows.
        if (n_otus := columns.texts(size)[0]).isdecimal():
            otus = otus[: int(n_otus)]
    samples = columns.texts("group")
    label = "".join(columns.texts("label")[:1]).lower()
    taxa = described([columns.names[at] for at in otus], rank=label)
    return RawTable(columns.counts(otus, samples), described(samples), taxa, is_stacked=True)
