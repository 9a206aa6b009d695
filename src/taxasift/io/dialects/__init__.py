"""Layouts in which a profiler puts other numbers beside its counts, or no sample's name.

A dialect is a function that gives the table of a `Page`, or None if the layout is not its own.
"""

from dataclasses import replace

from taxasift.io.community import PLAIN, RawTable
from taxasift.io.dialects import (
    bracken,
    cami,
    combined_kraken,
    humann,
    kraken,
    long_table,
    metaphlan,
    mothur_counts,
    mothur_shared,
    mothur_summary,
    motus,
    one_sample,
    picrust,
    sylph,
    taxpasta,
)
from taxasift.io.dialects.page import Page

LONG = "long table"
# The first that fits counts, so the most general come last.
DIALECTS = {
    "PICRUSt2 table": picrust.read,
    "sylph profile": sylph.read,
    "mothur shared file": mothur_shared.read,
    "mothur taxonomy summary": mothur_summary.read,
    "mothur count table": mothur_counts.read,
    "combined Kraken report": combined_kraken.read,
    LONG: long_table.read,
    "Bracken table": bracken.read,
    "Kraken report": kraken.read,
    "taxpasta table": taxpasta.read,
    "MetaPhlAn profile": metaphlan.read,
    "mOTUs profile": motus.read,
    "CAMI profile": cami.read,
    "HUMAnN profile": humann.read,
    PLAIN: one_sample.read,
}


def read_dialect(page: Page) -> RawTable | None:
    for name, read in DIALECTS.items():
        if (table := read(page)) is not None:
            # A dialect may tell its kinds apart, as Bracken's ranks.
            detail = "" if table.layout == PLAIN else f" ({table.layout})"
            return replace(table, layout=name + detail)
    return None
