import json

import numpy as np
import pandas as pd
import pytest

from taxasift.data.pair import Pair
from taxasift.errors import InputError
from taxasift.simulation import simulate
from taxasift.storage.atomic import replacing
from taxasift.storage.digests import digest
from taxasift.storage.records import MANIFEST, load_record, save_record
from tests.pairs import changed

PAIR = simulate(12, 30, samples_per_subject=2).pair("classification", grouped=True)


@pytest.mark.parametrize("with_taxonomy", [True, False])
def test_a_pair_comes_back_as_it_was(with_taxonomy, tmp_path):
    taxonomy = PAIR.table.taxonomy if with_taxonomy else PAIR.table.taxonomy[[]]
    covariates = pd.DataFrame({"âge": np.r_[np.nan, np.arange(11.0)], "site": ["", "001"] * 6})
    pair = changed(PAIR, taxonomy=taxonomy, covariates=covariates)
    save_record(pair, tmp_path / "pair")
    loaded = load_record(Pair, tmp_path / "pair")
    assert digest(loaded) == digest(pair)
    pd.testing.assert_frame_equal(loaded.table.taxonomy, taxonomy, check_column_type=False)
    assert {path.suffix for path in (tmp_path / "pair").iterdir()} == {
        ".json",
        ".npy",
        ".npz",
        ".parquet",
    }


def test_damage_to_any_file_is_noticed(tmp_path):
    save_record(PAIR, tmp_path / "pair")
    for path in (tmp_path / "pair").iterdir():
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(InputError, match="damaged"):
            load_record(Pair, tmp_path / "pair")
        path.write_bytes(whole)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / MANIFEST).write_text(json.dumps({"format": 99, "taxasift": "9.0"}))
    with pytest.raises(InputError, match=r"taxasift 9\.0"):
        load_record(Pair, tmp_path)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as partial:
        partial.write_text("ne")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_digests_tell_apart_what_only_looks_alike():
    values = [["ab", "c"], ["a", "bc"], [1, 23], [12, 3], [[1], 2], [1, [2]], "1", 1, 1.0, None]
    values += [np.zeros((2, 3)), np.zeros((3, 2))]
    assert len({digest(value) for value in values}) == len(values)
    assert digest(np.arange(3, dtype=np.int32)) == digest(np.arange(3, dtype=np.int64))
