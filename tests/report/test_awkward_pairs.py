import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from taxasift.data.table import CountTable
from taxasift.report.charts.heat_map import heat_map
from taxasift.report.charts.taxa import selection_shares
from tests.pairs import changed
from tests.report.studies import community, publish, run_pair

BROKEN = {"models": {"broken": {"use": "tests.own_methods.Broken"}}}
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:taxasift.report")


def checked(results):
    report = publish(results)
    assert not re.search(r"\b(nan|None|inf)\b(?! is recommended)", report.text)
    return report


def test_no_signal_gives_no_recommendation(cells):
    report = checked(run_pair(cells, community(effect=0), "status"))
    assert "These data do not show that the community predicts status." in report.text
    assert "The leading model" in report.text and "The recommended model" not in report.text
    assert report.table("summary")["model"].isna().all()
    confusion = report.table("figures/lakes.status/confusion")
    assert confusion.groupby("observed")["predictions"].sum().tolist() == [24, 24]
    assert {"roc", "precision_recall", "calibration"} <= report.figures("lakes.status")


def test_a_grid_in_which_everything_failed_shows_why(cells):
    report = checked(run_pair(cells, community(), "ph", grid={"models": "broken"}, methods=BROKEN))
    assert "There is no answer for ph" in report.text
    assert "failed: ValueError: on purpose" in report.text and "6 of 6 fits" in report.text
    assert report.words_in("lakes.ph/heat_map").count("failed") == 2


def test_one_fold_a_logged_target_covariates_pooled_taxa_and_a_failure(cells):
    data = community(60)
    data.metadata["season"] = ["wet", "dry", "dry"] * 20
    methods = BROKEN | {"transforms": {"genera": {"steps": ["aggregate", "relative"]}}}
    grid = {"transforms": ["genera", "pca"], "models": ["linear", "broken"]}
    rules = {"log": True, "covariates": ["season"]}
    options = {"grid": grid, "methods": methods, "validation": {"holdout": 0.3}}
    report = checked(run_pair(cells, data, "ph", rules=rules, **options))
    for words in (
        "4 of 8 workflows did not finish",
        "Pooled by genus",
        "Covariates alone",
        "a hold-out of 30%",
        "modelled as its logarithm",
        "sums by lineage then relative abundances",
        "adjustment for sequencing depth and season",
    ):
        assert words in report.text


def test_twenty_classes_of_sequences_as_proportions_without_taxonomy(cells):
    data, rng = community(120, n_classes=20, n_planted=40, effect=2), np.random.default_rng(0)
    taxa = pd.Index(sorted("".join(rng.choice(list("ACGT"), 250)) for _ in data.table.taxa))
    shares = sparse.csr_array(data.table.counts / data.table.totals[:, None])
    table = CountTable(shares, data.table.samples, taxa, pd.DataFrame(index=taxa))
    data = replace(data, table=table)
    report = checked(run_pair(cells, data, "status", grid={"models": "random_forest"}))
    assert not re.search("[ACGT]{30}", report.text)
    assert not {"depth", "rarefaction"} & report.figures("lakes.status")
    assert report.words_in("lakes.status/confusion").count("state_20") == 2
    shown = report.table("taxa")["name"]
    assert shown.is_unique and set(
        report.table("figures/lakes.status/leading_taxa")["name"]
    ) <= set(shown)


def test_a_heat_map_of_very_many_workflows_keeps_the_best(numeric):
    names = [(f"selector{s}", f"model{m}") for s in range(100) for m in range(30)]
    board = pd.DataFrame(names, columns=["selector", "model"])
    board = board.assign(transform="relative", status="ok", score=np.linspace(0.9, -40, len(names)))
    chart = heat_map(replace(numeric, answer=replace(numeric.answer, leaderboard=board)))
    texts = {text.get_text() for text in chart.figure.axes[0].texts}
    assert {"selector0", "selector59", "model23"} <= texts and "selector60" not in texts
    assert len(chart.data) == 3000 and "1,440 workflows" in chart.caption


def test_a_selector_that_keeps_a_taxons_twin_counts_as_keeping_it(numeric):
    pair, selections = numeric.pair, numeric.selections
    picks = selections.features["feature"].astype(str).value_counts()
    never = pair.table.taxa.difference(picks.index)[:2]
    counts = pair.table.counts.toarray()
    counts[:, pair.table.taxa.get_loc(never[0])] = counts[
        :, pair.table.taxa.get_loc(picks.index[0])
    ]
    pair = changed(pair, counts=counts)
    shares = selection_shares(replace(numeric, pair=pair), pd.Series([picks.index[-1], *never]))
    assert shares["f_test"].tolist() == [picks.iloc[-1] / 3, picks.iloc[0] / 3, 0]
