"""A small, seeded run of the calibration benchmark. Bounds allow for its sampling error."""

import pandas as pd
from scipy.stats import binom

from tests.benchmarks.calibration import judge_tests, outcomes
from tests.inference.studies import DESIGNS, TASKS, draw_study


def judge_null(design, seed):
    study = draw_study(design, TASKS[seed % 2], seed, n_samples=60)
    return {"design": design} | judge_tests(study, n_permutations=199)


def test_null_studies_are_seldom_significant_and_confirm_little():
    judged = pd.DataFrame(judge_null(design, seed) for design in DESIGNS for seed in range(100))
    for outcome, promised in {"significant": 0.05, "false discoveries": 0.1}.items():
        counts = judged.groupby("design")[outcome].sum()
        assert counts.sum() <= binom.ppf(0.99, len(judged), promised)
        assert counts.max() <= binom.ppf(1 - 0.01 / len(DESIGNS), 100, promised)


def test_the_pick_among_useless_workflows_is_corrected():
    judged = pd.concat(
        outcomes(design, "none", range(15), default=None) for design in ("paired", "repeated")
    )
    assert abs(judged["corrected bias"].mean()) < judged["naive bias"].mean() / 2
    assert judged["covered"].mean() >= 0.9


def test_planted_taxa_are_found_in_a_bloom_and_few_others():
    judged = pd.concat(outcomes(design, "bloom", range(12)) for design in ("independent", "mixed"))
    assert judged["significant"].all()
    assert judged["covered"].mean() >= 0.9
    assert judged["taxa found"].mean() >= 0.6
    assert judged["false discoveries"].mean() <= 0.1 < judged["false by rank test"].mean()
