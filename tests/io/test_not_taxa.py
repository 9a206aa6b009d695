"""Variables among the taxa, and rows that are sums of other rows."""

import numpy as np
import pandas as pd
import pytest

import taxasift
from taxasift.errors import InputError
from taxasift.io import read_community
from taxasift.spec.sources import Sources
from tests.io.files import read, refusal

RNG, N = np.random.default_rng(0), 24
SAMPLES = [f"S{at:02}" for at in range(N)]
READS = (np.ceil(RNG.lognormal(5, 1.5, (N, 16))) * (RNG.random((N, 16)) < 0.7)).astype(int)
CODE, PH, AGE = np.arange(N) % 2, RNG.normal(7, 1, N).round(1), RNG.integers(20, 70, N)
METADATA = pd.DataFrame({"status": np.where(CODE, "ill", "well"), "acid": PH}, SAMPLES)
NAMES = {
    "numbered": [f"ASV{at}" for at in range(16)],
    "numbers": [str(1000 + at) for at in range(16)],
    "lineages": [f"k__B;g__{letter}" for letter in "abcdefghijklmnop"],
    "names": [f"{letter}ia" for letter in "ABCDEFGHIJKLMNOP"],
}


def table(style="names", counts=READS):
    return pd.DataFrame(counts, SAMPLES, NAMES[style]).rename_axis("sample")


@pytest.mark.parametrize("style", NAMES)
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    "variables", [{"pH": PH, "bmi": AGE}, {"label": CODE}, {"Nitrate": PH}], ids=list
)
def test_plain_variables_become_metadata(tmp_path, style, turned, variables):
    frame = table(style).assign(**variables)
    community = read(tmp_path, (frame.T if turned else frame).to_csv(), METADATA.to_csv())
    assert community.table.counts.toarray().sum(axis=1).tolist() == READS.sum(axis=1).tolist()
    for name, values in variables.items():
        assert community.metadata[name].astype(float).tolist() == values.tolist()


def test_what_lies_beyond_the_whole_is_a_variable(tmp_path):
    shares = table(counts=100 * READS / READS.sum(axis=1, keepdims=True))
    community = read(tmp_path, shares.assign(Glucose=AGE).to_csv(), None)
    assert (len(community.table.taxa), list(community.metadata)) == (16, ["Glucose"])


@pytest.mark.parametrize(
    ("style", "name", "values"), [("names", "sick", CODE), ("numbered", "Dorea", READS[:, 0] // 3)]
)
def test_a_doubtful_column_is_named_and_can_be_settled(tmp_path, style, name, values):
    text = table(style).assign(**{name: values}).to_csv()
    assert f"'{name}' may be variables" in refusal(tmp_path, text, None)
    assert name in read(tmp_path, text, None, taxon_columns=[name]).table.taxa
    assert name in read(tmp_path, text, None, known=NAMES[style]).table.taxa
    assert name in read(tmp_path, text, None, metadata_columns=[name]).metadata


@pytest.mark.parametrize(("target", "copy"), [("status", 1 + CODE), ("acid", (10 * PH).round())])
def test_a_copy_of_the_target_is_found_under_any_name(target, copy):
    counts = table("numbered").assign(ASV7=copy)
    with pytest.raises(InputError, match=f"copy of '{target}' as the taxon 'ASV7'"):
        taxasift.run_study(counts, METADATA, target=target, validation={"folds": 3})


def test_variables_above_samples_without_ids(tmp_path):
    text = "status\till\till\twell\twell\nk__B.s__x\t1\t2\t3\t4\nk__B.s__y\t5\t0\t0\t1\n"
    community = read(tmp_path, text, None, name="trial.txt")
    assert community.table.samples.tolist() == [f"trial_{at}" for at in "1234"]
    assert community.table.totals.tolist() == [6, 2, 3, 5]
    assert community.metadata["status"].tolist() == ["ill", "ill", "well", "well"]


def test_samples_in_rows_without_ids(tmp_path):
    text = "status,ASV1,ASV2\nill,1,5\nill,2,0\nwell,3,0\nwell,4,1\n"
    community = read(tmp_path, text, None)
    assert community.table.totals.tolist() == [6, 2, 3, 5]
    assert community.metadata["status"].tolist() == ["ill", "ill", "well", "well"]


def stack(prefixes=("", "")):
    genera = READS.reshape(N, 8, 2).sum(axis=2)
    names = [f"{prefixes[0]}Genus {at}" for at in "abcdefgh"]
    return pd.concat(
        [pd.DataFrame(genera, SAMPLES, names), table().add_prefix(prefixes[1])], axis=1
    )


def test_unmarked_ranks_are_never_taken_as_they_stand(tmp_path):
    text, sheet = stack().to_csv(), METADATA.to_csv()
    for settings in ({}, {"rank": "genus"}):
        assert "is the sum of" in refusal(tmp_path, text, sheet, **settings)
    assert len(read(tmp_path, text, sheet, rank="all").table.taxa) == 24
    marked = read(tmp_path, stack(("g__", "s__")).to_csv(), sheet).table
    assert (marked.counts.toarray() == READS).all()


def test_rows_that_exceed_their_parts_show_in_names_or_in_twins(tmp_path):
    parts = table("numbered").add_prefix("PWY.").add_suffix(" @ A")
    wholes = (table("numbered") * RNG.uniform(1.2, 3, READS.shape)).add_prefix("PWY.")
    assert "'PWY.ASV0' holds" in refusal(tmp_path, wholes.join(parts).to_csv(), None)
    # Beside a genus's own, unassigned reads, its species may have more or fewer.
    own = table().iloc[::-1].set_axis(SAMPLES).rename_axis("sample")
    assert len(read(tmp_path, own.join(table().add_suffix(" sp")).to_csv(), None).table.taxa) == 32
    rare = pd.DataFrame(RNG.integers(0, 30, (N, 12)), SAMPLES).add_prefix("Species ")
    text = table().join(rare).join(rare.add_prefix("Genus of ")).to_csv()
    assert "are equal" in refusal(tmp_path, text, None)


@pytest.mark.parametrize("seed", range(20))
def test_independent_taxa_are_no_sums(tmp_path, seed):
    rng = np.random.default_rng(seed)
    n_samples, n_taxa = rng.choice([3, 6, 30]), rng.choice([8, 60, 400])
    means = rng.lognormal(rng.uniform(-1, 4), 2, n_taxa) * rng.lognormal(0, 1, (n_samples, 1))
    counts = rng.poisson(means * rng.lognormal(0, rng.uniform(0, 1.5), means.shape))
    frame = pd.DataFrame(counts).add_prefix("Taxus ").add_prefix("S", axis=0)
    assert read_community(Sources(counts=frame), tmp_path).table.counts.sum() == counts.sum()
