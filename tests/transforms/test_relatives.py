"""Sums of related taxa, and balances between them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import taxasift
from taxasift.errors import InputError
from taxasift.models import BlendRegressor
from taxasift.transforms import CLR, AllRanks, Clades, Hellinger, PhILR, Prevalence, TransformChain
from taxasift.transforms.pools import Pools
from tests.phylogenies import ladder, tree_of

COUNTS = pd.DataFrame([[1, 2, 3, 4, 10], [0, 5, 0, 5, 0]], columns=list("abcde"))
TAXONOMY = pd.DataFrame(
    {"family": ["F", "F", "F", "H", "H"], "genus": ["G", "G", "", "G", "G"]}, index=list("abcde")
)
# ((a, b), (c, d, e))
TREE = tree_of([-1, 0, 1, 1, 0, 4, 4, 4], "abcde")


def transformed(transform, counts=COUNTS):
    return transform.set_output(transform="pandas").fit_transform(counts)


def test_all_ranks_keeps_namesakes_apart_and_adds_no_sum_twice():
    shares = transformed(AllRanks(taxonomy=TAXONOMY.iloc[::-1]))
    expected = {"a": 0.05, "b": 0.1, "c": 0.15, "d": 0.2, "e": 0.5}
    expected |= {"G (genus)": 0.15, "G (genus) 2": 0.7, "F (family)": 0.3}
    assert shares.iloc[0].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    "names",
    [
        ["k__B|g__Alistipes|s__a", "k__B|g__Alistipes|s__b", "k__A|g__Dorea|s__c"],
        ["Alistipes shahii [mOTU 1]", "Alistipes_putredinis", "Dorea longicatena"],
    ],
)
def test_names_serve_as_a_taxonomy(names):
    shares = transformed(AllRanks(), pd.DataFrame([[1, 2, 7]], columns=names))
    assert shares.iloc[0, 3:].to_dict() == pytest.approx({"Alistipes (genus)": 0.3})


def test_clades_are_summed_by_name_and_taxa_outside_the_tree_stay():
    shares = transformed(Clades(tree=TREE), COUNTS.assign(z=20).iloc[:, ::-1])
    expected = {"a": 1 / 40, "clade a to b": 3 / 40, "clade c to e": 17 / 40}
    assert shares.iloc[0, 5:].to_dict() == pytest.approx(expected)


def test_even_on_a_ladder_a_taxon_is_in_few_clades():
    taxa = pd.Index(map(str, range(50_000)))
    assert 20 < Pools.of_clades(ladder(taxa), taxa).members.sum(axis=1).max() < 45


def test_balances_follow_their_definition_and_keep_aitchisons_distances():
    balances = transformed(PhILR(tree=TREE))
    root = np.sqrt(6 / 5) * np.log((2 * 3) ** (1 / 2) / (4 * 5 * 11) ** (1 / 3))
    assert balances.iloc[0]["a and 1 more / c and 2 more"] == pytest.approx(root)
    assert balances.iloc[0]["a / b"] == pytest.approx(np.sqrt(1 / 2) * np.log(2 / 3))
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (9, 5)), columns=COUNTS.columns)
    ours, centred = (transformed(each, counts) for each in (PhILR(tree=TREE), CLR()))
    assert_allclose(pdist(ours), pdist(centred))


def test_in_a_chain_they_follow_a_filter_and_precede_a_root():
    chain = TransformChain([Prevalence(1), Clades(tree=TREE), Hellinger()])
    roots = transformed(chain, COUNTS.assign(a=1))
    assert list(roots) == ["a", "b", "d", "clade a to b"]
    assert roots.iloc[0, -1] == pytest.approx(np.sqrt(3 / 20))


def test_a_tree_of_other_taxa_is_refused():
    with pytest.raises(InputError, match="philr needs a `tree` that holds"):
        PhILR(tree=TREE).fit(COUNTS.add_prefix("otu_"))


def interchangeable_relatives():
    """Each sample holds one taxon of each genus, so a taxon says little and its genus much."""
    rng = np.random.default_rng(0)
    amounts, counts = rng.lognormal(5, 1, (160, 12)).round(), np.zeros((160, 12, 16))
    counts[np.arange(160)[:, None], np.arange(12), rng.integers(16, size=(160, 12))] = amounts
    names = [f"otu{number}" for number in range(192)]
    table = pd.DataFrame(counts.reshape(160, -1), [f"s{n}" for n in range(160)], names)
    taxonomy = pd.DataFrame({"genus": np.repeat(list("ABCDEFGHIJKL"), 16)}, index=names)
    return table, taxonomy, np.log(amounts[:, 0] / amounts[:, 1])


def test_the_blend_gains_from_a_taxonomy_and_from_a_tree():
    table, taxonomy, y = interchangeable_relatives()
    parents = [-1, *(parent for genus in range(12) for parent in [0, *[1 + 17 * genus] * 16])]

    def score(**relations):
        model = BlendRegressor(20, random_state=0, **relations).fit(table[:100], y[:100])
        return model.score(table[100:], y[100:])

    assert min(score(taxonomy=taxonomy), score(tree=tree_of(parents, table))) > score() + 0.3


def test_a_study_hands_the_taxonomy_to_the_blend_and_to_all_ranks():
    table, taxonomy, y = interchangeable_relatives()
    results = taxasift.run_study(
        table,
        pd.DataFrame({"y": y}, table.index),
        target="y",
        taxonomy=taxonomy,
        validation={"folds": 3, "repeats": 1},
        grid={
            "transforms": ["relative", "all_ranks", "philr"],
            "selectors": ["none"],
            "models": ["random_forest", "blend"],
        },
    )
    scores = results.leaderboard.set_index(["transform", "model"])["score"]
    informed = scores["relative", "blend"], scores["all_ranks", "random_forest"]
    assert min(informed) > scores["relative", "random_forest"] + 0.3
    assert "philr needs a `tree`, but none is given" in set(results.left_out["reason"])
