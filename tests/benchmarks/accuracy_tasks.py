"""Real prediction tasks, in two halves. The checking half must inform no choice in a model."""

from functools import cache
from typing import NamedTuple

from taxasift.curation import curate
from taxasift.io import read_community
from taxasift.spec.sources import Sources
from taxasift.spec.targets import Curation
from tests.published_studies import STUDIES
from tests.real_data import DATA


class Task(NamedTuple):
    """`settings` are keys of the YAML. Cohorts of one `collection` share taxon names."""

    settings: dict
    collection: str = ""

    @property
    def sources(self):
        return {key: value for key, value in self.settings.items() if key in Sources.model_fields}

    @property
    def target(self):
        return {key: value for key, value in self.settings.items() if key not in self.sources}


def _cases(column, cases, controls, collection="", keep=None, **settings):
    target = {
        "column": column,
        "keep": {column: [*cases, *controls], **(keep or {})},
        "merge": {"cases": cases, "controls": controls},
        "positive": "cases",
        "group": "none",
    }
    return Task(target | settings, collection)


def _published(dataset, target, collection="", **changes):
    block = {key: value for key, value in STUDIES[dataset].items() if key != "targets"}
    block |= {} if "counts" in block else {"published": dataset}
    return Task(block | STUDIES[dataset]["targets"].get(target, {}) | changes, collection)


def _genera(name, cases, collection="", controls=("H",), **settings):
    counts = f"microbiomehd_genus/{name}.csv"
    return {
        name: _cases("study_condition", cases, [*controls], collection, counts=counts, **settings)
    }


def _files(folder, counts, metadata):
    return {"counts": f"{folder}/{counts}", "metadata": f"{folder}/{metadata}"}


def _metaml(name, cases, controls=("n",)):
    counts = {"path": "metaml_six/abundance.zip", "member": f"abundance_{name}.txt"}
    return {f"metaml_{name}": _cases("disease", cases, [*controls], counts=counts)}


_HIV = {"counts": "hiv_scd14_tree/Data_HIV.RData"}
_WIRBEL = _files("crc_wirbel2019", "feat_ab_crc.tsv", "meta_crc.tsv")
_MELANOMA = _files("ici_limeta2020", "OTU.rds", "clin.rds")
_KIM, _MARS = (
    _files(name, "genera.counts.tsv", "metadata.tsv")
    for name in ("omics_kim_adenoma", "omics_mars_ibs")
)
_MICE = _files("nod_t1d_misurv", "otu.tab.txt", "sam.dat.txt") | {
    "taxonomy": "nod_t1d_misurv/tax.tab.txt",
    "tree": "nod_t1d_misurv/tree.tre",
}
METAML = {
    **_metaml("Cirrhosis", ["cirrhosis"]),
    **_metaml("Colorectal", ["cancer"], ["n", "small_adenoma"]),
    **_metaml("IBD", ["ibd_ulcerative_colitis", "ibd_crohn_disease"]),
    **_metaml("Obesity", ["obesity"], ["leaness"]),
    **_metaml("T2D", ["t2d"]),
    **_metaml("WT2D", ["t2d"]),
}

COHORTS = {
    "design": {
        **{
            name: _cases(
                "study_condition",
                ["CRC"],
                ["control"],
                "cmd_giliberti2022",
                counts=f"cmd_giliberti2022/{name}.txt",
            )
            for name in ("FengQ_2015", "VogtmannE_2016", "WirbelJ_2018", "YuJ_2015", "ZellerG_2014")
        },
        **{
            name: _cases("Group", ["CRC"], ["CTR"], "crc_wirbel2019", {"Study": name}, **_WIRBEL)
            for name in ("AT-CRC", "CN-CRC", "DE-CRC", "FR-CRC", "US-CRC")
        },
        **{
            f"Franzosa{part}": _cases(
                "diseaseCat",
                ["CD", "UC"],
                ["Control"],
                "omics_franzosa_ibd",
                **_files(
                    "omics_franzosa_ibd",
                    f"FranzosaE_2019{part}_CuratedSpeciesProfile.RData",
                    f"FranzosaE_2019{part}_CuratedMetadata.RData",
                ),
            )
            for part in ("", "_Validation")
        },
        **_genera("hiv_dinh", ["HIV"], "HIV by genus"),
        **_genera("hiv_lozupone", ["HIV"], "HIV by genus", group="host_subject_id"),
        **_genera("hiv_noguerajulian", ["HIV"], "HIV by genus"),
        **_genera("cdi_schubert", ["CDI"], "C. difficile by genus"),
        **_genera("cdi_vincent_v3v5", ["CDI"], "C. difficile by genus"),
        **_genera("crc_zeller", ["CRC"]),
        **_genera("autism_kb", ["ASD"]),
        **_genera("nash_baker", ["NASH"]),
        "zeller_crc_16s": _published("zeller_crc_16s", "status"),
        "mlrepo_kostic": _published("mlrepo_kostic", "status"),
        "hiv_status": _cases("HIV_Status", ["positive"], ["negative"], **_HIV),
    },
    "checking": {
        **METAML,
        **_genera("ibd_alm", ["CD", "UC"], "IBD by genus", ["nonIBD"]),
        **_genera("ibd_engstrand_maxee", ["CD", "UC"], "IBD by genus"),
        **_genera("ibd_huttenhower", ["CD", "UC"], "IBD by genus"),
        **_genera("ob_goodrich", ["OB"], "obesity by genus", group="familyid"),
        **_genera("ob_ross", ["OB"], "obesity by genus"),
        **_genera("ob_zupancic", ["OB"], "obesity by genus", group="submitted_subject_id_s"),
        **{
            name: _cases(
                "disease",
                ["CD"] if name == "MucosalIBD" else ["CD", "UC"],
                ["control"],
                "ibd_ma2022",
                group="subject_accession",
                **_files(f"ibd_ma2022/{name}", "table.tsv", "metadata.txt"),
            )
            for name in ("CS-PRISM", "HMP2", "MucosalIBD", "Pouchitis")
        },
        **{
            name: _cases("Response", ["R"], ["NR"], "ici_limeta2020", {"Study": name}, **_MELANOMA)
            for name in ("Routy_et_al", "Matson_et_al", "Frankel_et_al")
        },
        "hill_burns_pd": _published("hill_burns_pd", "status", "Parkinson's"),
        "wallen_pd_dataset2": _published("wallen_pd_dataset2", "status", "Parkinson's"),
        "kim_carcinoma": _cases("Study.Group", ["Carcinoma"], ["Control"], **_KIM),
        "mars_ibs": _cases("Study.Group", ["C", "D"], ["H"], group="Subject", **_MARS),
        "nod_diabetes": _cases("T1D", ["1"], ["0"], **_MICE),
    },
}

NUMBERS = {
    "design": {
        "soils88.ph": _published("soils88", "ph"),
        "tara_oceans.depth": _published("tara_oceans", "depth"),
        "tara_oceans.temperature": _published("tara_oceans", "temperature"),
        "boso_fish.salinity": _published("boso_fish", "salinity"),
        "boso_fish.temperature": _published("boso_fish", "temperature"),
        "atl_ocean_transect.depth": _published("atl_ocean_transect", "depth"),
        "mlrepo_ravel.ph": _published("mlrepo_ravel", "ph"),
        "mlrepo_ravel.nugent_score": _published("mlrepo_ravel", "nugent_score"),
        "bog_lakes.temperature": _published("bog_lakes", "temperature"),
        "hiv.sCD14": Task(_HIV | {"column": "sCD14", "task": "regression", "group": "none"}),
    },
    "checking": {
        "ports.salinity": _published("ports", "salinity"),
        "ports.temperature": _published("ports", "salinity", column="surf_temp"),
        "amazon_houses.acculturation": _published("amazon_houses", "acculturation"),
        "mars.bmi": Task(_MARS | {"column": "BMI", "task": "regression", "group": "Subject"}),
        "nod.weeks": Task(_MICE | {"column": "T1Dweek", "task": "regression", "group": "none"}),
    },
}
_HALVES = [*COHORTS.values(), *NUMBERS.values()]
_TASKS = {name: task for half in _HALVES for name, task in half.items()}


@cache
def load_task(name):
    task = _TASKS[name]
    community = read_community(Sources(**task.sources), DATA)
    return curate(community, Curation(dataset="task", name="target", target=task.target))[0]
