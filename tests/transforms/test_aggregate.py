import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_selection import VarianceThreshold

from taxasift.errors import InputError
from taxasift.transforms import Aggregate, Prevalence, TransformChain

TAXONOMY = pd.DataFrame(
    {
        "family": ["A", "A", "B", "A", "B", "", "A"],
        "genus": ["x", "x", "x", "", "", "", None],
    },
    index=list("tuvwxyz"),
)
X = np.array([[1.0, 2, 4, 8, 16, 32, 64], [1, 0, 4, 0, 1, 1, 1]])
GENERA = {
    "unassigned; unassigned": [32, 1],
    "A; unassigned": [72, 1],
    "A; x": [3, 1],
    "B; unassigned": [16, 1],
    "B; x": [4, 4],
}


def by_name(transform, table=X):
    output = transform.fit_transform(table)
    return dict(zip(transform.get_feature_names_out(), output.T.tolist(), strict=True))


def test_namesakes_stay_apart_and_unassigned_taxa_stay_with_their_parent():
    assert by_name(Aggregate("genus", taxonomy=TAXONOMY)) == GENERA
    families = {"unassigned": [32, 1], "A": [75, 2], "B": [20, 5]}
    assert by_name(Aggregate("Family", taxonomy=TAXONOMY)) == families


def test_named_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=TAXONOMY.index)
    assert by_name(Aggregate(taxonomy=TAXONOMY[::-1]), frame) == GENERA
    assert by_name(TransformChain([Aggregate(taxonomy=TAXONOMY[::-1])]), frame) == GENERA
    with pytest.raises(InputError, match="lacks 't'"):
        Aggregate(taxonomy=TAXONOMY[1:]).fit(frame)


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (Prevalence(1), {"unassigned": [32, 1], "A": [65, 2], "B": [20, 5]}),
        (VarianceThreshold(), {"unassigned": [32, 1], "A": [74, 1], "B": [16, 1]}),
        (
            Aggregate("genus", taxonomy=TAXONOMY),
            {"unassigned": [32, 1], "A": [75, 2], "B": [20, 5]},
        ),
    ],
)
def test_the_taxonomy_follows_the_columns_through_a_chain(before, expected):
    last = Aggregate("family", taxonomy=TAXONOMY)
    assert by_name(TransformChain([before, last])) == expected
    assert_array_equal(last.taxonomy.index, TAXONOMY.index)


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        (Aggregate(), "needs a taxonomy"),
        (Aggregate("genis", taxonomy=TAXONOMY), "no rank 'genis'. Did you mean 'genus'"),
        (Aggregate(taxonomy=TAXONOMY[:3]), "has 3 rows, but the table has 7"),
    ],
)
def test_a_taxonomy_that_does_not_fit_is_refused(transform, message):
    with pytest.raises(InputError, match=message):
        transform.fit(X)
