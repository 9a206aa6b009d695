"""The published datasets that a study can name, each pinned to a commit and a checksum."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class PinnedFile:
    """A file's place in the data folder and on GitHub, and the settings that read it."""

    name: str
    commit: str
    path: str
    sha256: str
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PublishedDataset:
    citation: str
    counts: PinnedFile
    metadata: tuple[PinnedFile, ...] = ()
    taxonomy: PinnedFile | None = None


_SRA_RUNS = PinnedFile(
    "hill_burns_pd/SraRunTable.txt",
    "zwallen/Wallen_et_al_npjparkd_2020/20e096b57a67e7b30fb531ae18f3d75434c3590b",
    "Sequences/SraRunTable.txt",
    "03003f8fa1e9c6fd4d240dd740dcd42637011f93dc5ac30825d9cef732f3822c",
    {"id_column": "Sample_Name"},
)
_TARA_TABLES = PinnedFile(
    "tara_oceans/OM.CompanionTables.xlsx",
    "nlhuong/visTrajectory/a9f6a1c4ede1e1a6c8fc2689858ef78190bff76a",
    "data/OM.CompanionTables.xlsx",
    "a8db75cda0a7acd21a5991858e63777fe4e8ee278c861677da1adf256b1ece3c",
)

PUBLISHED = {
    "atl_ocean_transect": PublishedDataset(
        "Milici et al. 2016, Sci Rep 6:19054, doi:10.1038/srep19054",
        counts=PinnedFile(
            "atl_ocean_transect/otus_train.csv",
            "erikzsch/mbmbm/81ea031eb2f43a9f2265cfb0bcd247e82056135b",
            "tests/resources/datasets/ds_test_small/train/otus_train.csv",
            "520f8f1e8d222f8436f6fea5e2ad18512eb30299f33856355d089e8901e5ec3f",
        ),
        metadata=(
            PinnedFile(
                "atl_ocean_transect/metadata_train.csv",
                "erikzsch/mbmbm/81ea031eb2f43a9f2265cfb0bcd247e82056135b",
                "tests/resources/datasets/ds_test_small/train/metadata_train.csv",
                "fe98caa5cef8abe94fa818bcec7a42645738204dcaa0614a7c1960a1ba0950cc",
            ),
        ),
    ),
    "bog_lakes": PublishedDataset(
        "Linz et al. 2017, mSphere 2:e00169-17",
        counts=PinnedFile(
            "bog_lakes/otu_table.rda",
            "cran/OTUtable/a15e4506ced950bbbe9fcbc057787863bea20ba6",
            "data/otu_table.rda",
            "d79943c5329e8841ceb39ed5bfbf3fe258ba2ed2adcb567c8026f552faabcb18",
        ),
        metadata=(
            PinnedFile(
                "bog_lakes/metadata.rda",
                "cran/OTUtable/a15e4506ced950bbbe9fcbc057787863bea20ba6",
                "data/metadata.rda",
                "a2bcb4253e24cdeb3a06b4a77667ac2a44266ca4d2cab8b76d37c6ff52180c9a",
            ),
        ),
        taxonomy=PinnedFile(
            "bog_lakes/taxonomy.rda",
            "cran/OTUtable/a15e4506ced950bbbe9fcbc057787863bea20ba6",
            "data/taxonomy.rda",
            "77eded14d48a93cc7b502002164e07c9a367ec85ed1fcfef7b0202d5bff2f243",
        ),
    ),
    "boso_fish": PublishedDataset(
        "Ushio et al. 2023, eLife 12:RP85795, doi:10.7554/eLife.85795",
        counts=PinnedFile(
            "boso_fish/asv_table.csv",
            "ong8181/eDNA-BosoFish-network/a83e722afa062b8c7f452579ab3e3a3bbf761b4b",
            "data/asv_table.csv",
            "84b3ea2b9114af5abb68ad569963ccb96f12ceba974fd2d4fdb1b627c472128c",
        ),
        metadata=(
            PinnedFile(
                "boso_fish/sample_sheet.csv",
                "ong8181/eDNA-BosoFish-network/a83e722afa062b8c7f452579ab3e3a3bbf761b4b",
                "data/sample_sheet.csv",
                "ddfc6ab9d5e4dfa038c7d94105cdd2e6108847b79e1774e90889904b724c7849",
            ),
        ),
        taxonomy=PinnedFile(
            "boso_fish/tax_sheet.csv",
            "ong8181/eDNA-BosoFish-network/a83e722afa062b8c7f452579ab3e3a3bbf761b4b",
            "data/tax_sheet.csv",
            "1da375357a696b419eb816e3c2ddfb9574b58a7551d15b2364d96131e06bab3b",
            {"rename": {"scientific_name": "species"}},
        ),
    ),
    "tara_oceans": PublishedDataset(
        "Sunagawa et al. 2015, Science 348:1261359",
        counts=PinnedFile(
            "tara_oceans/miTAG.taxonomic.profiles.release.tsv.gz",
            "nlhuong/visTrajectory/a9f6a1c4ede1e1a6c8fc2689858ef78190bff76a",
            "data/miTAG.taxonomic.profiles.release.tsv.gz",
            "6e6a154b46130d82b68fdf33718e978cde1d8bd0ff9f2dd9eeeefc1f694af833",
        ),
        metadata=(
            replace(_TARA_TABLES, settings={"sheet": "Table W1"}),
            replace(
                _TARA_TABLES, settings={"sheet": "Table W8", "join_on": "PANGAEA sample identifier"}
            ),
        ),
    ),
    "ports": PublishedDataset(
        "Ghannam et al. 2020, Environ Microbiol 22:3463-3477",
        counts=PinnedFile(
            "ports/pm_counts_noncorvars.rds",
            "rghannam/portmicrobes/22d44b41bc87d16e51c892a24a02c46a140693aa",
            "data/counts_taxonomy/pm_counts_noncorvars.rds",
            "8e1e9654b0eff4ed35e845ca6b28f236f96587ce7c7d2d730e8a39afe2771c4f",
        ),
        metadata=(
            PinnedFile(
                "ports/pm_metadata.csv",
                "rghannam/portmicrobes/a96f59542461e896622b55365ac07de93046f28a",
                "data/metadata/pm_metadata.csv",
                "a2354c2741929aa4adc96a81cbc8a61433edf8ff9011edb20da4a85fc76b3b09",
                {"id_column": "sample_name"},
            ),
        ),
    ),
    "hill_burns_pd": PublishedDataset(
        "Hill-Burns et al. 2017, Mov Disord 32:739, doi:10.1002/mds.26942; "
        "Wallen 2021, BMC Bioinformatics 22:265, doi:10.1186/s12859-021-04193-6",
        counts=PinnedFile(
            "hill_burns_pd/phyloseq.rds",
            "zwallen/Wallen_DAMethodCompare_2021/2c0867e6f8a9dc14145fa6c0fd4e7ff9f89ff149",
            "PhyloseqObjects/Dataset1/phyloseq.rds",
            "d04da29449346e338524142901a1772915350755409a3d360aa2655861c80037",
        ),
        metadata=(_SRA_RUNS,),
    ),
    "wallen_pd_dataset2": PublishedDataset(
        "Wallen et al. 2020, npj Parkinsons Dis 6:11; Wallen 2021, BMC Bioinformatics 22:265",
        counts=PinnedFile(
            "wallen_pd_dataset2/phyloseq.rds",
            "zwallen/Wallen_DAMethodCompare_2021/2c0867e6f8a9dc14145fa6c0fd4e7ff9f89ff149",
            "PhyloseqObjects/Dataset2/phyloseq.rds",
            "1efb5855a983dd34ba0fd708c55cafbb6eb05b3e11bb56ed86c466ec9c787958",
        ),
        metadata=(_SRA_RUNS,),
    ),
    "zeller_crc_16s": PublishedDataset(
        "Zeller et al. 2014, Mol Syst Biol 10:766, doi:10.15252/msb.20145645",
        counts=PinnedFile(
            "zeller_crc_16s/Zeller2014_CRC.RData",
            "lucp9827/signtrans/543d6e7a05187b484e88671834f3499a63842a73",
            "data/Zeller2014_CRC.RData",
            "97463e63684f3edd72a2daf7352414f986c361b880cc8d168159095ba564a893",
        ),
    ),
}
