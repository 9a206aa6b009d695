import numpy as np
from scipy.stats import spearmanr

from taxasift.simulation import simulate


def test_the_community_is_sparse_overdispersed_and_of_uneven_depth():
    table = simulate(100, 3000, depth=3000).table
    counts, totals = table.counts.toarray(), table.totals
    assert (counts == 0).mean() > 0.8
    assert totals.max() > 5 * totals.min()
    common = counts[:, counts.mean(axis=0) > 5]
    assert (common.var(axis=0) > 3 * common.mean(axis=0)).all()


def test_planted_taxa_follow_their_target_and_the_seed_fixes_everything():
    simulation = simulate(300, 200, seed=4)
    table = simulation.table
    shares = table.counts.toarray() / table.totals[:, None]
    strength = np.abs(spearmanr(simulation.metadata["ph"], shares).statistic[0, 1:])
    assert sorted(table.taxa[np.argsort(-strength)[:12]]) == simulation.planted["ph"]
    assert (simulate(300, 200, seed=4).table.counts != table.counts).nnz == 0
