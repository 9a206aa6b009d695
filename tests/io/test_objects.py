"""Bioconductor's objects, sparse R matrices and AnnData files, and the categories they declare."""

import io

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from taxasift.io import read_community
from taxasift.spec.sources import Sources
from tests.io import files
from tests.io.files import FRAME, SAMPLES, TAXA, assert_clean, r_list, r_object, r_vector, read
from tests.io.test_trees import PHYLO, assert_right

BATCH = r_vector([2, 1, 2], {"levels": r_vector(["1", "2"]), "class": r_vector(["factor"])})


def r_sparse(kind):
    matrix = {"C": sparse.csc_array, "R": sparse.csr_array, "T": sparse.coo_array}[kind](FRAME.T)
    slots = {"x": matrix.data.astype(float), "Dim": np.array(matrix.shape)}
    if kind == "T":
        slots |= {"i": matrix.row, "j": matrix.col}
    else:
        slots |= {"i" if kind == "C" else "j": matrix.indices, "p": matrix.indptr}
    parts = {name: r_vector(values.tolist()) for name, values in slots.items()}
    names = r_vector([r_vector(TAXA), r_vector(SAMPLES)])
    return r_object(f"dg{kind}Matrix", **parts, Dimnames=names)


def r_table(rows=None, **columns):
    return r_object("DFrame", listData=r_list(**columns), **({"rownames": rows} if rows else {}))


def experiment(assays, ranged=False):
    slots = {
        "assays": r_object("SimpleAssays", data=r_object("SimpleList", listData=r_list(**assays))),
        "colData": r_table(r_vector(SAMPLES), batch=BATCH),
    }
    genera = r_table(Genus=r_vector(list("ABCD")))
    if not ranged:
        slots |= {"NAMES": r_vector(TAXA), "elementMetadata": genera}
        return files.rds(r_object("SummarizedExperiment", **slots))
    names = r_object("PartitioningByEnd", NAMES=r_vector(TAXA))
    slots["rowRanges"] = r_object("GRangesList", partitioning=names, elementMetadata=genera)
    slots |= {"rowTree": r_list(phylo=PHYLO), "rowLinks": r_table(nodeNum=r_vector([1, 2, 5, 4]))}
    return files.rds(r_object("TreeSummarizedExperiment", **slots))


def h5ad(is_sparse):
    data = io.BytesIO()
    with h5py.File(data, "w") as file:
        file["X"] = np.log1p(FRAME.to_numpy())
        if is_sparse:
            matrix, group = sparse.csc_array(FRAME), file.create_group("layers/counts")
            group.attrs.update({"encoding-type": "csc_matrix", "shape": matrix.shape})
            group.update({part: getattr(matrix, part) for part in ("data", "indices", "indptr")})
        else:
            file["layers/counts"] = FRAME.to_numpy()
        file.update({"obs/id": SAMPLES, "var/id": TAXA, "var/genus": list("ABCD")})
        file.update({"obs/batch/codes": [1, 0, 1], "obs/batch/categories": [1, 2]})
        for side, column in (("obs", "batch"), ("var", "genus")):
            file[side].attrs.update({"_index": "id", "column-order": [column]})
    return data.getvalue()


@pytest.mark.parametrize("kind", "CRT")
def test_sparse_r_matrices(tmp_path, kind):
    assert_clean(read(tmp_path, files.rds(r_sparse(kind)), name="c.rds"))


R_FRAME = files.r_frame({name: r_vector(FRAME.T[name].tolist()) for name in SAMPLES}, TAXA)
OBJECTS = {
    "plain.rds": experiment({"clr": files.r_matrix(-FRAME.T), "counts": files.r_matrix(FRAME.T)}),
    "frame.rds": experiment({"reads": R_FRAME}),
    "tree.rds": experiment({"counts": r_sparse("C")}, ranged=True),
    "dense.h5ad": h5ad(is_sparse=False),
    "sparse.h5ad": h5ad(is_sparse=True),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_an_object_brings_its_counts_metadata_and_taxonomy(tmp_path, name):
    community = read(tmp_path, OBJECTS[name], name=name)
    assert_clean(community)
    assert community.metadata["batch"].tolist() == ["2", "1", "2"]
    assert community.categorical == ["batch"]
    assert community.table.taxonomy["genus"].tolist() == list("ABCD")
    if name == "tree.rds":
        assert_right(community.table.tree)


def test_an_object_may_give_only_its_metadata_or_tree(tmp_path):
    name = files.write(tmp_path, "tree.rds", OBJECTS["tree.rds"])
    community = read(tmp_path, metadata=[name], tree=name)
    assert community.metadata["batch"].tolist() == ["2", "1", "2"]
    assert_right(community.table.tree)


def test_the_assay_can_be_chosen_and_is_never_guessed(tmp_path):
    saved = experiment({"a": files.r_matrix(2 * FRAME.T), "b": files.r_matrix(FRAME.T)})
    assert "assay: NAME" in files.refusal(tmp_path, saved, name="c.rds")
    assert_clean(read(tmp_path, saved, name="c.rds", file={"assay": "b"}))


def test_qiime_and_pandas_declare_categories(tmp_path):
    text = "id,plate,ph\n#q2:types,categorical,numeric\nS1,1,5\nS2,2,6\nS3,1,7\n"
    assert read(tmp_path, metadata=text).categorical == ["plate"]
    sheet = pd.DataFrame({"plate": pd.Categorical([1, 2, 1]), "ph": [5, 6, 7]}, SAMPLES)
    assert read_community(Sources(counts=FRAME, metadata=sheet), tmp_path).categorical == ["plate"]
