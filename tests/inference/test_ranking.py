import numpy as np
import pandas as pd
import pytest

from taxasift.inference.ranking import mean_ranks, pairwise_tests

OUTCOMES = [("good", 0.9, 5.0), ("quick", 0.5, 1.0), ("broken", np.nan, 0.1)]


def results(n_pairs):
    rows = [(f"d{k}", *outcome) for k in range(n_pairs) for outcome in OUTCOMES]
    frame = pd.DataFrame(rows, columns=["dataset", "model", "score", "seconds"])
    return frame.assign(target="y", task="regression", transform="counts", selector="none")


def test_a_failure_ranks_last_on_both_criteria():
    ranks = mean_ranks(results(3))
    assert ranks["criterion"].tolist() == ["score"] * 3 + ["runtime"] * 3
    assert ranks["model"].tolist() == ["good", "quick", "broken", "quick", "good", "broken"]
    assert ranks["mean_rank"].tolist() == [1, 2, 3] * 2


def test_a_workflow_is_ranked_only_where_it_ran():
    ranks = mean_ranks(results(2).iloc[1:]).query("criterion == 'score'").set_index("model")
    assert ranks.loc["good", "n_pairs"] == 1
    assert ranks.loc["quick", ["mean_rank", "q1", "q3"]].tolist() == [1.5, 1.25, 1.75]
    assert len(pairwise_tests(results(2).iloc[1:], "rank_sum")) == 2


def test_tests_use_shared_pairs_and_are_corrected():
    tests = pairwise_tests(results(6).iloc[1:], "signed_rank").query("criterion == 'score'")
    assert tests["first"].iloc[0] == "counts / none / broken"
    assert tests["p_value"].tolist() == pytest.approx([1 / 16, 1 / 32, 1 / 16])
    assert tests["q_value"].tolist() == pytest.approx([1 / 16] * 3)


@pytest.mark.parametrize("n_pairs", [0, 1])
def test_too_few_pairs_give_empty_frames_with_their_columns(n_pairs):
    for summarise in (mean_ranks, lambda frame: pairwise_tests(frame, "signed_rank")):
        assert summarise(results(n_pairs)).empty
        assert list(summarise(results(n_pairs))) == list(summarise(results(3)))
