import numpy as np
import pandas as pd
import pytest

from taxasift.inference import association
from taxasift.inference.association import associate
from taxasift.simulation import simulate
from tests.benchmarks.calibration import false_share
from tests.inference.studies import TASKS, as_proportions, draw_study, with_counts
from tests.pairs import changed


@pytest.mark.parametrize(("task", "log_change"), list(zip(TASKS, [0.5, 1], strict=True)))
@pytest.mark.parametrize("convert", [lambda pair: pair, as_proportions])
def test_a_bloom_is_measured_and_not_blamed_on_the_rest(task, log_change, convert):
    study = draw_study("independent", task, 0, effect=0.5, bloom=True, n_samples=600)
    taxa = associate(convert(study.pair))
    assert taxa["confirmed"][study.planted].all()
    assert taxa["confirmed"].sum() <= 14
    assert taxa["effect"][study.planted].mean() == pytest.approx(log_change / np.log(2), rel=0.15)
    assert set(taxa["top_class"][study.planted]) == {"case" if study.pair.classes else ""}


def test_each_of_several_classes_gets_its_own_taxa():
    simulation = simulate(160, 500, n_classes=4, effect=1.5)
    pair = simulation.pair("classification")
    planted = associate(pair).set_index(pair.table.taxa).loc[simulation.planted["status"]]
    assert planted["confirmed"].all()
    assert planted["top_class"].value_counts().to_dict() == dict.fromkeys(pair.classes, 3)


def test_shallower_cases_confirm_nothing_by_themselves():
    shares = []
    for seed in range(15):
        pair = draw_study("independent", "classification", seed, n_samples=200).pair
        kept = np.where(pair.y, 0.15, 1)[:, None]
        thinned = np.random.default_rng(seed).binomial(
            pair.table.counts.toarray().astype(int), kept
        )
        shares.append(false_share(associate(with_counts(pair, thinned))["confirmed"], []))
    assert np.mean(shares) <= 0.2


def test_a_covariate_explains_away_the_taxa_that_follow_it():
    study = draw_study("independent", "classification", 0, effect=1.5, n_samples=300)
    batch = study.pair.y
    rng = np.random.default_rng(1)
    pair = changed(study.pair, y=np.where(rng.random(300) < 0.15, 1 - batch, batch))
    age = np.where(rng.random(300) < 0.1, np.nan, rng.normal(size=300))
    covariates = pd.DataFrame({"batch": np.array(["", "b"])[batch], "age": age, "twice": 2 * age})
    assert associate(pair)["confirmed"][study.planted].all()
    assert not associate(changed(pair, covariates=covariates))["confirmed"][study.planted].any()


def test_a_covariate_equal_to_the_target_leaves_nothing_to_test():
    pair = draw_study("independent", "classification", 0, effect=1).pair
    taxa = associate(changed(pair, covariates=pd.DataFrame({"copy": 3.0 * pair.y})))
    assert taxa[["effect", "q_value"]].isna().all(axis=None)
    assert not taxa["confirmed"].any()


def test_rare_taxa_have_an_effect_but_no_test_whatever_the_block_size(monkeypatch):
    pair = simulate(40, 600, depth=500).pair("regression")
    taxa = associate(pair)
    assert (taxa["q_value"].notna() == ((pair.table.counts > 0).sum(axis=0) >= 4)).all()
    assert taxa["effect"].notna().all()
    monkeypatch.setattr(association, "_BLOCK_VALUES", 1000)
    pd.testing.assert_frame_equal(associate(pair), taxa)
