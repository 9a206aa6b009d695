from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import r2_score

from taxasift.simulation import simulate
from tests.grids import run_grid
from tests.pairs import changed

SIMULATION = simulate(120, 200, n_planted=6, effect=1.5)
PAIR = SIMULATION.pair("regression")
GRID = {
    "selectors": ["none", "spearman", "variance"],
    "sizes": [10],
    "models": ["gradient_boosting"],
}


def test_the_answer_recommends_the_best_pooled_score_and_finds_the_planted_taxa(tmp_path):
    run = run_grid(PAIR, tmp_path, **GRID)
    answer, model = run.conclude()
    verdict, taxa = answer.verdict, answer.taxa.set_index("taxon")
    by_selector = run.trials.predictions.groupby("selector")[["observed", "predicted"]]
    pooled = by_selector.apply(lambda rows: r2_score(rows["observed"], rows["predicted"]))
    assert verdict.recommended and verdict.best[1] == pooled.idxmax()
    assert verdict.low < verdict.estimate <= verdict.naive == pytest.approx(pooled.max())

    planted = taxa.loc[SIMULATION.planted["ph"]]
    assert planted["confirmed"].all() and (planted["frequency"] >= 0.5).all()
    assert taxa["importance"].idxmax() in planted.index
    assert planted["lineage"].str.match("Phylum.*; Family.*; Genus").all()
    stability = answer.stability.set_index("selector")["stability"]
    assert stability.between(0.4, 1).to_dict() == {"spearman@10": True, "variance@10": True}
    assert len(answer.overlap) == 1 and model.verdict == verdict


def test_nothing_is_recommended_without_signal(tmp_path):
    answer, model = run_grid(simulate(120, 200, effect=0).pair("regression"), tmp_path).conclude()
    assert "nothing beats chance" in answer.verdict.objection
    with pytest.raises(ValueError, match="no model, because nothing beats chance"):
        model.predict(PAIR.table)


def test_identical_taxa_are_listed_and_counted_as_one(tmp_path):
    taxon, table = SIMULATION.planted["ph"][0], PAIR.table
    counts = sparse.hstack(
        [table.counts, table.counts[:, [table.taxa.get_loc(taxon)]]], format="csr"
    )
    taxa = table.taxa.append(pd.Index(["twin"]))
    table = replace(table, counts=counts, taxa=taxa, taxonomy=pd.DataFrame(index=taxa))
    run = run_grid(changed(PAIR, table=table), tmp_path, selectors=["spearman"], sizes=[15])
    listed = run.conclude()[0].taxa.set_index("taxon")
    assert "twin" not in listed.index
    assert listed.loc[taxon, ["n_twins", "twins", "frequency"]].tolist() == [1, "twin", 1]


def test_a_pooled_rank_is_listed_under_its_own_names(tmp_path):
    run = run_grid(PAIR, tmp_path, transforms=["aggregate"], selectors=["spearman"], sizes=[10])
    genera = run.conclude()[0].taxa.query("rank == 'genus'")
    planted = PAIR.table.lineages(PAIR.table.taxa.get_indexer(SIMULATION.planted["ph"]))
    assert genera["taxon"].iloc[0] in planted
    assert genera["frequency"].sum() == pytest.approx(10)
    assert genera.set_index("taxon")["importance"].idxmax() in planted
    assert run.conclude()[0].taxa.query("rank == ''")["importance"].isna().all()


def test_a_model_of_components_gives_no_taxon_an_importance(tmp_path):
    taxa = run_grid(PAIR, tmp_path, transforms=["pca"], selectors=["f_test"]).conclude()[0].taxa
    assert len(taxa) and taxa["importance"].isna().all()


def test_a_signal_that_depth_explains_is_doubted(tmp_path):
    pair = changed(PAIR, y=np.log(PAIR.table.totals))
    answer, _ = run_grid(pair, tmp_path, transforms=["counts"], models=["random_forest"]).conclude()
    assert answer.standing == "see controls"
    assert "Sequencing depth alone" in answer.doubts[0]
