import numpy as np
from scipy import sparse

from taxasift.inference.twins import twin_sets


def test_twins_share_both_samples_and_values():
    counts = np.array([[1, 0, 1, 2, 0, 0, 1], [0, 1, 0, 0, 0, 0, 0]])
    assert twin_sets(sparse.csr_array(counts)).tolist() == [0, 1, 0, 3, 4, 4, 0]
