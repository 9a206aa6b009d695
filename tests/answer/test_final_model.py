from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from taxasift.answer import load_model
from taxasift.errors import InputError
from taxasift.simulation import simulate
from taxasift.storage.records import save_record
from tests.grids import run_grid

SIMULATION = simulate(400, 120, effect=1.5, depth=3000)
TABLE = SIMULATION.table
NEW = pd.DataFrame(TABLE.counts.toarray(), TABLE.samples, TABLE.taxa).iloc[100:]


def trained(folder, task="regression", log=False, **grid):
    pair = SIMULATION.pair(task)
    table = TABLE.take_samples(np.arange(100))
    y = np.exp(pair.y[:100]) if log else pair.y[:100]
    pair = replace(pair, table=table, totals=table.totals(), y=y, log_target=log)
    grid = {"selectors": ["f_test"], "sizes": [30], "models": ["gradient_boosting"]} | grid
    return run_grid(pair, folder, **grid).conclude()[1]


@pytest.mark.parametrize(
    ("transform", "model"),
    [("relative", "blend"), ("clr", "svm"), ("rarefied", "random_forest"), ("pca", "lasso")],
)
def test_order_extra_taxa_and_the_batch_do_not_matter(transform, model, tmp_path):
    final = trained(tmp_path, "classification", transforms=[transform], models=[model])
    batch = final.predict(NEW.iloc[:20])
    alone = final.predict(NEW.iloc[[7], ::-1].assign(stranger=NEW.iloc[7].sum()))
    assert alone.at[0, "known_share"] == 0.5
    assert alone.at[0, "predicted"] == batch.at[7, "predicted"]
    assert alone.at[0, "p_state_2"] == pytest.approx(batch.at[7, "p_state_2"], rel=1e-6)


@pytest.mark.parametrize("log", [False, True])
def test_intervals_cover_about_nine_in_ten_new_samples(log, tmp_path):
    predicted = trained(tmp_path, log=log).predict(NEW)
    observed = pd.Series(SIMULATION.metadata["ph"].to_numpy()[100:])
    observed = np.exp(observed) if log else observed
    assert 0.85 < observed.between(predicted["low"], predicted["high"]).mean() < 0.98


def test_proportions_serve_a_model_of_proportions_but_not_one_of_counts(tmp_path):
    percentages = NEW.div(NEW.sum(axis=1), axis=0) * 100
    relative, counts = (trained(tmp_path, transforms=[name]) for name in ("relative", "counts"))
    pd.testing.assert_frame_equal(relative.predict(percentages), relative.predict(NEW))
    with pytest.raises(InputError, match="needs reads, but the table holds proportions"):
        counts.predict(percentages)
    with pytest.raises(InputError, match="learned from raw counts"):
        counts.predict(NEW * 100)


def test_a_foreign_table_is_refused_and_a_foreign_sample_is_not_predicted(tmp_path):
    final = trained(tmp_path)
    with pytest.raises(InputError, match=r"knows only 0\.0%.*'taxon_001'.*'other_taxon_001'"):
        final.predict(NEW.add_prefix("other_"))
    table = NEW.iloc[:3].mul([1, 0, 1], axis=0).assign(stranger=5)
    assert final.predict(table)["predicted"].isna().tolist() == [False, True, False]


def test_a_stored_model_predicts_the_same_and_imports_only_what_is_trusted(tmp_path):
    path = "sklearn.neighbors.KNeighborsRegressor"
    final = trained(tmp_path, transforms=["log"], models=[path])
    save_record(final, tmp_path / "model" / "2027-01-01" / "model")
    with pytest.raises(InputError, match=f"would import '{path}'"):
        load_model(tmp_path / "model")
    assert load_model(tmp_path / "model", trust=[path]).predict(NEW).equals(final.predict(NEW))
