from taxasift.grid.optimism import HONEST, OPTIMISTIC, measure_optimism
from taxasift.simulation import simulate
from tests.grids import run_grid


def test_selecting_before_splitting_finds_signal_in_shuffled_labels(tmp_path):
    pair = simulate(100, 1500).pair("classification")
    run = run_grid(pair, tmp_path, selectors=["mrmr"], sizes=[40])
    scores = measure_optimism(pair, run.splits, *run.plans, run.engine).scores
    auroc = scores.set_index(["labels", "protocol"])["auroc"]
    assert auroc["shuffled", OPTIMISTIC] > 0.8
    assert auroc["shuffled", HONEST] < 0.67
    assert auroc["true", HONEST] == run.conclude()[0].leaderboard.loc[0, "auroc"]
