"""The statistics on real studies whose answer is known."""

import pytest
import rdata

import taxasift
from tests.real_data import DATA, needs_real_data

pytestmark = needs_real_data
ONE_WORKFLOW = {"grid": {"selectors": ["none"], "models": ["blend"]}, "compute": {"workers": 1}}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_aerobes_rise_above_the_gum_and_anaerobes_below_it():
    folder = DATA / "da_hmp_plaque_truth"
    taxa = taxasift.run_study(
        folder / "ps_plaque_16S.RData", target="HMP_BODY_SUBSITE", group="RSID", **ONE_WORKFLOW
    ).taxa.query("confirmed")
    known = rdata.read_rda(folder / "microbial_metabolism.RData")["microbial_metabolism"]
    breathes = taxa["lineage"].str.split("; ").str[-1].map(known.set_index("Genus")["Type"])
    is_above = taxa["top_class"] == "Supragingival Plaque"
    assert (breathes == "Aerobic").sum() >= 4 and (~is_above).sum() >= 5
    assert set(breathes[~is_above]) == {"Anaerobic"}
    # The list calls these anaerobes, but they tolerate oxygen.
    tolerant = taxa["lineage"].str.endswith(("Actinomyces", "Granulicatella", "Leptotrichia"))
    assert "Anaerobic" not in set(breathes[is_above & ~tolerant])


@pytest.mark.parametrize("seed", [0, 3])
def test_parkinsons_disease_is_predicted_beyond_age_and_sex_whatever_the_seed(seed):
    folder = DATA / "hill_burns_pd"
    results = taxasift.run_study(
        folder / "phyloseq.rds",
        [{"path": folder / "SraRunTable.txt", "id_column": "Sample_Name"}],
        target="case_control",
        group="none",
        covariates=["host_age", "host_sex"],
        validation={"seed": seed},
        **ONE_WORKFLOW,
    )
    assert results.summary["answer"].item() == "predicts"
