from dataclasses import replace

import numpy as np
import pandas as pd

from taxasift.report.page.headline import headline
from taxasift.report.page.methods import methods_paragraph
from tests.report.studies import CHECKSUMS


def with_answer(results, controls=None, **verdict):
    answer = results.answer
    verdict = {"estimate": 0.6, "low": 0.4, "high": 0.75} | verdict
    answer = replace(answer, verdict=replace(answer.verdict, **verdict))
    if controls:
        rows = pd.DataFrame(controls, columns=["control", "score", "low", "high"])
        answer = replace(answer, controls=rows)
    return replace(results, answer=answer)


def test_a_clear_answer_says_how_well_by_what_and_which_taxa(numeric):
    said = headline(with_answer(numeric, best=["relative", "f_test@10", "random_forest"]))
    assert (said.tone, said.statement, said.cautions) == ("yes", "The community predicts ph.", [])
    assert (
        "R² 0.60 on samples from new groups (95% interval 0.40 to 0.75)" in said.points["How well"]
    )
    assert said.points["Workflow"].startswith("A random forest on relative abundances, with ")
    assert "chosen by the F test" in said.points["Workflow"]
    confirmed = numeric.answer.taxa.query("confirmed")
    assert said.points["Taxa"].startswith(f"{len(confirmed)} taxa are confirmed")
    way = "rising" if confirmed["effect"].iloc[0] > 0 else "falling"
    first_clause = said.points["Taxa"].split(";")[0]
    assert confirmed["taxon"].iloc[0] in first_clause and way in first_clause


def test_an_interval_that_reaches_chance_or_is_missing_is_uncertain(numeric):
    assert headline(with_answer(numeric, low=-0.1)).badge == "uncertain"
    said = headline(with_answer(numeric, low=np.nan, high=np.nan))
    assert said.badge == "uncertain" and "too few were held out" in said.points["How well"]


def test_depth_that_predicts_as_well_is_pointed_out(numeric):
    said = headline(with_answer(numeric, [("depth", 0.5, 0.3, 0.7)]))
    assert said.tone == "unsure" and said.cautions[0].startswith(
        "Sequencing depth alone scores 0.50"
    )
    assert headline(with_answer(numeric, [("depth", 0.2, 0.0, 0.4)])).tone == "yes"


def test_covariates_that_leave_nothing_to_add_are_pointed_out(numeric):
    covariates = ("covariates", 0.58, 0.4, 0.7)
    said = headline(with_answer(numeric, [covariates, ("added_by_community", 0.02, -0.1, 0.1)]))
    assert said.tone == "unsure" and "The covariates alone score 0.58" in said.cautions[0]
    adding = [covariates, ("added_by_community", 0.2, 0.1, 0.3)]
    assert headline(with_answer(numeric, adding)).tone == "yes"
    useless = [("covariates", -0.1, -0.3, 0.1), ("added_by_community", 0.4, -0.2, 1.0)]
    assert headline(with_answer(numeric, useless)).tone == "yes"


def test_a_doubt_on_the_design_stands_whether_or_not_a_workflow_is_recommended(numeric):
    doubt = ["Samples of one cage resemble each other."]
    pair = replace(numeric.pair, design=replace(numeric.pair.design, doubts=doubt))
    for objection, badge in {
        "": "see controls",
        "nothing beats chance": "no recommendation",
    }.items():
        said = headline(
            with_answer(replace(numeric, pair=pair), concerns=doubt, objection=objection)
        )
        assert (said.badge, said.cautions) == (badge, doubt)
        assert "Expect" not in said.points["How well"]


def test_the_methods_paragraph_states_what_ran(numeric):
    paragraph = methods_paragraph(numeric)
    for words in (
        "80 taxa in 48 samples",
        "4 workflows",
        "The selectors were no selection and the F test. Each ranking was cut at 10 taxa.",
        "The models were a random forest and a linear model.",
        "3-fold cross-validation, keeping each of 24 groups whole. Groups were defined by subject.",
        f"{numeric.answer.verdict.estimate:.2f} after bootstrap bias correction",
        "999 permutations (permuting groups;",
        f"numpy {np.__version__}",
        "random seed 0",
        f"counts.tsv ({CHECKSUMS['counts.tsv']})",
    ):
        assert words in paragraph
    assert "covariates" not in paragraph and "before splitting" not in paragraph
