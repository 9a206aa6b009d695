"""Arranging a pair's figures and tables into the sections of the page."""

from collections.abc import Iterator
from dataclasses import dataclass

from taxasift.report.figures import Drawing
from taxasift.report.page.blocks import Cell, Section, Table
from taxasift.report.page.comparison_tables import (
    controls_table,
    leaderboard_table,
    performance_table,
    score_cells,
    trouble_tables,
)
from taxasift.report.page.data_tables import ledger_table, taxa_tables
from taxasift.report.page.headline import Headline, headline
from taxasift.report.page.methods import methods_paragraph
from taxasift.report.page.sweep_tables import optimism_tables, sweep_tables
from taxasift.report.results import PairResults
from taxasift.report.wording import METRIC_NAMES, count, figures, percent


@dataclass(frozen=True)
class PairPage:
    """One pair's part of the page."""

    name: str
    facts: list[str]
    headline: Headline
    controls: Table | None
    sections: list[Section]
    methods: str


def pair_page(results: PairResults, drawings: list[Drawing]) -> PairPage:
    answer = results.answer
    if results.pair is None:
        return PairPage(results.name, [], headline(results), None, [], "")
    controls = controls_table(answer) if answer is not None and answer.verdict.best else None
    sections = [
        Section(key, title, lead, notes, [d for d in drawings if d.section == key], tables)
        for key, title, lead, notes, tables in _contents(results)
    ]
    return PairPage(
        results.name,
        list(_facts(results)),
        headline(results),
        controls,
        [section for section in sections if section.drawings or section.tables],
        methods_paragraph(results),
    )


def overview_table(results: list[PairResults], pages: list[PairPage]) -> Table:
    rows = []
    for each, page in zip(results, pages, strict=True):
        row = [
            Cell(each.name, link=each.name, note=", ".join(page.facts[:3])),
            Cell(page.headline.badge, style=f"tone {page.headline.tone}"),
        ]
        if each.answer is not None and (verdict := each.answer.verdict).best:
            style = "" if verdict.recommended else "control"
            taxa = each.answer.taxa
            n_confirmed = int((taxa["confirmed"] & (taxa["rank"] == "")).sum())
            row += [
                Cell(METRIC_NAMES[verdict.metric], style="quiet"),
                *score_cells(verdict.estimate, verdict.low, verdict.high, verdict.chance, style),
                Cell(f"{verdict.p_value:.3g}", verdict.p_value),
                Cell(" / ".join(verdict.best) * verdict.recommended, style="prose"),
                Cell(f"{n_confirmed:,}", n_confirmed),
            ]
        rows.append(row + [Cell()] * (9 - len(row)))
    headings = ["Pair", "Answer", "Metric", "Score", "95% interval", "0 to 1", "p", "Recommended"]
    caption = (
        "Scores are what to expect on new samples, corrected for picking the best workflow. "
        "The tick on each bar is chance. Taxa counts the confirmed ones."
    )
    return Table("", caption, [*headings, "Taxa"], rows, sortable=True)


def _facts(results: PairResults) -> Iterator[str]:
    pair = results.pair
    assert pair is not None
    yield count(len(pair.y), "sample")
    yield count(len(pair.table.taxa), "taxon", "taxa")
    yield count(len(pair.classes), "class", "classes") if pair.classes else "numeric target"
    if results.splits is not None:
        yield results.splits.description
    if pair.design.groups is None and pair.design.times is None:
        yield "samples taken as independent"


def _contents(results: PairResults) -> Iterator[tuple[str, str, str, list[str], list[Table]]]:
    """Each section's key, title, opening words, notes and tables."""
    pair, ledger, answer, trials = results.pair, results.ledger, results.answer, results.trials
    assert pair is not None
    lead = ""
    if results.diagnostics is not None:
        summary = results.diagnostics.summary
        lead = (
            f"{percent(summary['sparsity'])} of the table is zeros, and a typical sample holds "
            f"{figures(summary['median_richness'])} of the {len(pair.table.taxa):,} taxa."
        )
    # The last two notes tally what the ledger's table shows.
    notes, tables = (ledger.notes[:-2], [ledger_table(ledger)]) if ledger else ([], [])
    yield "data", "Data", lead, notes, tables

    if trials is not None:
        tables = [leaderboard_table(answer)] if answer is not None else []
        lead = "A workflow is a transform, a selector and a model. All ran on the same folds."
        yield "comparison", "Comparison", lead, [], [*tables, *trouble_tables(trials)]
    if trials is not None and answer is not None and answer.verdict.best:
        yield "sweeps", "Sizes and ensembles", "", [], list(sweep_tables(results))
        title, lead = "The recommended model", " / ".join(answer.verdict.best)
        lead = f"The held-out predictions of {lead}."
        if not answer.verdict.recommended:
            title, lead = "The leading model", f"{lead} It is not recommended."
        yield "model", title, lead, [], [performance_table(answer, pair.task)]
        lead = (
            "A confirmed taxon is associated with the target, which does not make it a cause. "
            "Selectors keep some taxa even from noise, so being selected confirms nothing."
        )
        yield "taxa", "Taxa", lead, [], list(taxa_tables(pair, answer.taxa))
    if results.optimism is not None:
        lead = (
            "Here the selectors also ran on all samples before the split, which leaks the test "
            "samples into training. These scores are too high, and no recommendation uses them."
        )
        yield "optimism", "Optimistic scores", lead, [], list(optimism_tables(results))
