"""Each profiler's layout, written by hand for two samples: S1 has 30 x and 10 y, S2 has 7 y."""

import pytest

from taxasift.errors import InputError
from tests.io.files import contents, read, read_many, refusal

READS = {"S1": {"x": 30, "y": 10}, "S2": {"y": 7}}
TAXID = {"x": 562, "y": 1280}


def kraken(reads, minimizers=""):
    total, lines = sum(reads.values()) + 2, []
    rows = [(3, "U", 0, "unclassified"), (total, "R", 1, "root"), (total, "D", 2, "  B")]
    for name, n in reads.items():
        rows += [(n, "G", 9, f"    G{name}"), (n, "S", TAXID[name], f"      {name}")]
        rows += [(n - 1, "S1", 83333, f"        {name} K-12")]
    for n, rank, taxid, name in rows:
        lines.append(f" 50.00\t{n}\t1\t{minimizers}{rank}\t{taxid}\t{name}\n")
    return "".join(lines)


def listed(header, *rows):
    """A writer of the header, and then of the rows for each taxon."""
    return lambda sample, reads: (
        header.format(sample=sample)
        + "".join(
            row.format(sample=sample, name=name, n=n, half=n / 2, taxid=TAXID[name]) + "\n"
            for name, n in reads.items()
            for row in rows
        )
    )


BRACKEN = listed(
    "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\tnew_est_reads\t"
    "fraction_total_reads\n",
    "{name}\t{taxid}\tS\t1\t2\t{n}\t0.5",
)
HUMANN = listed(
    "# Pathway\t{sample}_Abundance\n",
    "PWY-{name}: a, b\t{n}",
    "PWY-{name}: a, b|g__A.s__A_b\t{half}",
    "PWY-{name}: a, b|unclassified\t1",
)
LINEAGES = ["k__x|s__x", "k__y|s__y"]
# The ending of a file's name, its writer, and the IDs of x and y.
PROFILERS = {
    "Kraken": (".kraken2.report.txt", lambda _, reads: kraken(reads), "xy"),
    "Kraken with minimizers": (".kreport2", lambda _, reads: kraken(reads, "90\t80\t"), "xy"),
    "Kraken, trimmed": (".txt", lambda _, reads: kraken(reads).replace("  ", ""), "xy"),
    "Kraken, with a species in a species": (
        ".txt",
        lambda _, reads: kraken(reads).replace("\tS1\t", "\tS\t"),
        "xy",
    ),
    "KrakenUniq": (
        "_report.tsv",
        listed(
            "# KrakenUniq\n\n%\treads\ttaxReads\tkmers\tdup\tcov\ttaxID\trank\ttaxName\n",
            "9.5\t{n}\t0\t5\t1.1\tNA\t{taxid}0\tgenus\tG{name}",
            "9.5\t{n}\t1\t5\t1.1\tNA\t{taxid}\tspecies\t  {name}",
        ),
        "xy",
    ),
    "Kraken as lineages": (
        ".txt",
        listed("", "k__{name}\t{n}", "k__{name}|s__{name}\t{n}"),
        LINEAGES,
    ),
    "Bracken": ("_bracken.tsv", BRACKEN, "xy"),
    "MetaPhlAn 2": (
        "_profile.txt",
        listed("#SampleID\tMetaphlan2_Analysis\n", "k__{name}\t{n}", "k__{name}|s__{name}\t{n}"),
        LINEAGES,
    ),
    "MetaPhlAn 4": (
        "_profile.txt",
        listed(
            "#mpa_vJun23\n#metaphlan a.fq,b.fq\n#SampleID\tMetaphlan_Analysis\n"
            "#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n",
            "k__{name}\t2\t{n}\t",
            "k__{name}|s__{name}\t2|{taxid}\t{n}\tk__z|s__z,k__z|s__w",
        ),
        LINEAGES,
    ),
    "CAMI": (
        ".profile",
        listed(
            "@SampleID:{sample}\n@Version:0.9.1\n\n@@TAXID\tRANK\tTAXPATH\tTAXPATHSN\tPERCENTAGE\n",
            "1{taxid}\tgenus\t1{taxid}\tG{name}\t{n}",
            "{taxid}\tspecies\t1{taxid}|{taxid}\tG{name}|{name}\t{n}",
        ),
        "xy",
    ),
    "sylph": (
        ".tsv",
        listed(
            "Sample_file\tGenome_file\tTaxonomic_abundance\tAdjusted_ANI\tContig_name\n",
            "reads/{sample}_1.fq.gz\tdb/{name}\t{n}\t99.1\tNZ_{taxid} a genome",
        ),
        "xy",
    ),
    "sylph-tax": (
        "_R1.fastq.gz.sylphmpa",
        listed(
            "#SampleID\t{sample}_R1.fastq.gz\tTaxonomies_used:['GTDB']\n"
            "clade_name\trelative_abundance\tsequence_abundance\tANI (if strain-level)\n",
            "k__{name}\t{n}\t1.5\tNA",
            "k__{name}|s__{name}\t{n}\t1.5\tNA",
        ),
        LINEAGES,
    ),
    "mOTUs 3": (
        ".motus",
        listed(
            "# git tag\n# call: motus\n#consensus_taxonomy\tNCBI_tax_id\tunnamed sample\n",
            "{name}\t{taxid}\t{n}",
        ),
        "xy",
    ),
    "mOTUs 4": (
        ".motus",
        listed(
            "#tool_version=4.1.0\tvalue_type=counts\nmOTU\tTaxonomy\t{sample}\n",
            "{name}\td__B;s__{name}\t{n}",
        ),
        "xy",
    ),
    "HUMAnN 3": ("_pathabundance.tsv", HUMANN, ["PWY-x: a, b", "PWY-y: a, b"]),
    "HUMAnN 4": (
        "_2_genefamilies.tsv",
        listed(
            "# Gene Family HUMAnN v4.0.0 Adjusted CPMs\t{sample}\n",
            "{name}\t{n}",
            "{name}|s__A_b.t__SGB1\t{half}",
        ),
        "xy",
    ),
    "Kaiju": (
        ".tsv",
        lambda sample, reads: listed(
            "file\tpercent\treads\ttaxon_id\ttaxon_name\n",
            "{sample}.out\t1.5\t{n}\t{taxid}\t{name}",
        )(sample, {"x": 0} | reads),
        "xy",
    ),
}


def expected(taxa="xy"):
    return ["S1", "S2"], list(taxa), [[30, 10], [0, 7]]


def files_of(profiler):
    ending, write, _ = PROFILERS[profiler]
    return {sample + ending: write(sample, reads) for sample, reads in READS.items()}


@pytest.mark.parametrize("profiler", PROFILERS)
def test_one_file_for_each_sample(tmp_path, profiler):
    community = read_many(tmp_path, files_of(profiler))
    assert contents(community) == expected(PROFILERS[profiler][2])
    assert community.metadata["ph"].tolist() == ["5", "6.25"]


def test_indentation_gives_krakens_lineages_and_other_ranks(tmp_path):
    assert read_many(tmp_path, files_of("Kraken")).table.lineages([0]) == ["B; Gx; x"]
    for rank in ("genus", "G"):
        assert contents(read_many(tmp_path, {}, rank=rank)) == expected(["Gx", "Gy"])
    assert contents(read_many(tmp_path, {}, None, known=["Gx", "Gy"])) == expected(["Gx", "Gy"])


@pytest.mark.parametrize(
    ("layout", "rank"),
    [("taxpasta", "all"), ("PICRUSt2, wide", "strata"), ("PICRUSt2, with bars", "strata")],
)
def test_new_samples_are_read_as_the_trained_ones_were(tmp_path, layout, rank):
    trained = read(tmp_path, TABLES[layout][0], rank=rank)
    assert contents(read(tmp_path, None, None, known=trained.table.taxa)) == contents(trained)


def test_a_sample_in_which_nothing_was_found_has_no_reads(tmp_path):
    files = files_of("Bracken") | {"S3_bracken.tsv": BRACKEN("S3", {})}
    assert read_many(tmp_path, files).table.totals.tolist() == [40, 7, 0]


def test_any_other_profiler_is_read_by_naming_its_column(tmp_path):
    write = listed("name\ttaxID\tgenomeSize\tnumReads\n", "{name}\t{taxid}\t5000\t{n}")
    with pytest.raises(InputError, match="`count_column`"):
        read_many(tmp_path, {f"{name}.tsv": write(name, reads) for name, reads in READS.items()})
    chosen = {"path": "in", "count_column": "numReads"}
    assert contents(read_many(tmp_path, {}, counts=chosen)) == expected()


COMBINED = (
    "#Number of Samples: 2\n#Total Number of Reads: 47\n#S1\tk/S2.kreport\n#S2\tk/S1.kreport\n"
    "#perc\ttot_all\ttot_lvl\tS1_all\tS1_lvl\tS2_all\tS2_lvl\tlvl_type\ttaxid\tname\n"
    "100\t47\t0\t7\t0\t40\t0\tD\t2\tB\n64\t30\t30\t0\t0\t30\t30\tS\t562\t  x\n"
    "36\t17\t17\t7\t7\t10\t10\tS\t1280\t  y\n"
)
TABLES = {
    "combine_kreports.py numbers its columns": (COMBINED, "xy"),
    "the same with commas, but for its comments": (
        COMBINED.replace("\t", ",").replace(",k/", "\tk/"),
        "xy",
    ),
    "a root above the ranks": (
        "id,S1,S2\nroot,40,7\nd__B,40,7\nd__B|s__x,30,0\nd__B|s__y,10,7\n",
        ["d__B|s__x", "d__B|s__y"],
    ),
    "the same with names": (
        COMBINED.replace("#S1\tk/S2", "#S2\ta").replace("#S2\tk/S1", "#S1\tb"),
        "xy",
    ),
    "mOTUs, merged": ("# call\n#consensus_taxonomy\tS1\tS2\nx\t30\t0\ny\t10\t7\n", "xy"),
    "taxpasta": (
        "taxonomy_id\tname\trank\tlineage\tS1\tS2\n2\tB\tsuperkingdom\tB\t40\t7\n"
        "562\tx\tspecies\tB;x\t30\t0\n1280\ty\tspecies\tB;y\t10\t7\n",
        "xy",
    ),
    "a rank column": ("name,level,S1,S2\nB,genus,40,7\nx,species,30,0\ny,species,10,7\n", "xy"),
    "old prefixes": (
        "id\tS1\tS2\nd_B\t41\t7\nd_B|s_y\t10\t7\nd_B|g_G\t30\t0\nd_B|g_G|s_x\t30\t0\n",
        ["d_B|g_G|s_x", "d_B|s_y"],
    ),
    "HUMAnN, with a bar in a name": (
        "# Gene Family\tS1_Abundance-RPKs\tS2_Abundance-RPKs\nK00001\t30\t0\n"
        "K00001|g__A.s__b\t20\t0\nK00002: a|b\t10\t7\nK00002: a|b|unclassified\t10\t7\n",
        ["K00001", "K00002: a|b"],
    ),
    "HUMAnN, as R rewrites names": (
        "id\tS1\tS2\nK00001\t30\t0\nK00001.g__A.s__b\t20\t0\nK00002\t10\t7\n"
        "K00002.unclassified\t10\t7\n",
        ["K00001", "K00002"],
    ),
    "PICRUSt2, with bars": (
        "function\tS1\tS2\nK00001\t30\t0\nK00001|a\t30\t0\nK00002\t10\t7\nK00002|b\t10\t7\n",
        ["K00001", "K00002"],
    ),
    "PICRUSt2, wide": ("pathway\tsequence\tS1\tS2\nx\ta\t20\t0\nx\tb\t10\t0\ny\ta\t10\t7\n", "xy"),
    "PICRUSt2, long": (
        "sample,function,taxon,taxon_abun,taxon_function_abun\n"
        "S1,x,a,5,20\nS1,x,b,5,10\nS1,y,a,5,10\nS2,y,a,7,7\n",
        "xy",
    ),
    "mothur's summary": (
        "taxlevel\trankID\ttaxon\tdaughterlevels\ttotal\tS1\tS2\n0\t0\tRoot\t1\t47\t40\t7\n"
        "1\t0.1\tB\t2\t47\t40\t7\n2\t0.1.1\tx\t0\t30\t30\t0\n2\t0.1.2\ty\t0\t17\t10\t7\n",
        ["B;x", "B;y"],
    ),
    "mothur's counts": (
        "Representative_Sequence\ttotal\tS1\tS2\nx\t30\t30\t0\ny\t17\t10\t7\n",
        "xy",
    ),
    "mothur's compressed counts": (
        "#Compressed Format: groupIndex,abundance.\n#1,S1\t3,S2\t\n"
        "Representative_Sequence\ttotal\tS1\tS2\nx\t30\t1,30\ny\t17\t1,10\t3,7\n",
        "xy",
    ),
    "psmelt": (
        ",OTU,Sample,Abundance,age,Genus\n4,x,S1,30,41,A\n1,y,S1,10,41,B\n2,y,S2,7,52,B\n"
        "3,x,S2,0,52,A\n",
        "xy",
    ),
    "tidy": ("site,species,n\nS1,x,30\nS1,y,10\nS2,x,0\nS2,y,7\n", "xy"),
    "tidy, in other words": ("run,bug,hits\nS1,x,30\nS1,y,10\nS2,y,7\n", "xy"),
}


@pytest.mark.parametrize("layout", TABLES)
def test_one_file_of_all_samples(tmp_path, layout):
    text, taxa = TABLES[layout]
    assert contents(read(tmp_path, text)) == expected(taxa)


def test_a_long_table_brings_its_variables_and_lineages(tmp_path):
    community = read(tmp_path, TABLES["psmelt"][0], None)
    assert community.metadata.to_dict("list") == {"age": ["41", "52"]}
    assert community.table.taxonomy["genus"].tolist() == ["A", "B"]
    assert contents(read(tmp_path, TABLES["tidy"][0], None, known=["x", "y"])) == expected()


def test_a_wide_sheet_of_hosts_is_not_long(tmp_path):
    text = "sample,site,species,reads,x,y\n" + "".join(
        f"S{at},{'ab'[at % 2]},{'cd'[at // 2]},9,{at + 3},{6 - at}\n" for at in range(4)
    )
    assert contents(read(tmp_path, text, None))[1:] == (
        ["x", "y"],
        [[3, 6], [4, 5], [5, 4], [6, 3]],
    )


def test_functions_are_rows_whatever_the_corner_says(tmp_path):
    text = "Sample\tS1\tS2\nPWY-1\t30\t0\nPWY-1|g__A.s__b\t30\t0\nPWY-2\t10\t7\n"
    assert contents(read(tmp_path, text, None)) == expected(["PWY-1", "PWY-2"])
    assert contents(read(tmp_path, text, rank="strata")) == expected(["PWY-1|g__A.s__b", "PWY-2"])


def test_taxa_that_share_a_name_stay_apart(tmp_path):
    community = read(tmp_path, "genus,S1,S2\nuncultured,30,0\nuncultured,10,7\n")
    assert contents(community) == expected(["uncultured (1)", "uncultured (2)"])


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        (COMBINED.replace("#S2\tk/S1.kreport\n", ""), {}, "comments name 1 files"),
        (COMBINED[COMBINED.index("#perc") :], {}, "comments name 0 files"),
        (TABLES["mothur's summary"][0].replace("\n1\t", "\nNA\t"), {}, "row 3 has no taxlevel"),
        (COMBINED[COMBINED.index("100\t") :], {}, "no header to name their samples"),
        (kraken(READS["S1"]), {"file": {"samples_in": "rows"}}, "`samples_in` does not apply"),
        ("pathway,sequence,S1,S2\n", {}, "lists no taxa"),
        ("id,S1,S2\nUNMAPPED,#REF!,1\nK00001,1,2\nK00002,1,2\n", {}, "'#REF!' in row 2"),
        (TABLES["mothur's compressed counts"][0].replace("3,7", "3,8"), {}, "do not add up"),
        (TABLES["tidy"][0].replace("site", "sample") + "S1,y,3\n", {}, "lists 'y' for the sample"),
        ("Sample_file,Genome_file,Adjusted_ANI,Contig_name\na,b,9,c\n", {}, "not `query`"),
        (2 * files_of("CAMI")["S1.profile"], {}, "several profiles"),
        (HUMANN("S1", READS["S1"]), {"rank": "species"}, "`rank: species` does not apply"),
        (BRACKEN("S1", READS["S1"]), {"rank": "genus"}, "Choose from 'species'"),
        (TABLES["tidy"][0], {"rank": "genus"}, "`rank: genus` does not apply"),
        (TABLES["taxpasta"][0], {"file": {"sheet": "A"}}, "`sheet` does not apply"),
        (TABLES["taxpasta"][0], {"file": {"assay": "A"}}, "`assay` does not apply"),
        ("id,S1,S2\nx,1,2\n", {"file": {"count_column": "n"}}, "no column 'n'"),
        ("id,S1,S2\nx,1,2\n", {"taxon_columns": ["z"]}, "`taxon_columns` lists 'z'"),
    ],
    ids=range(18),
)
def test_refusals(tmp_path, text, settings, cause):
    assert cause in refusal(tmp_path, text, **settings)
