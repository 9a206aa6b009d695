"""The output of `sylph profile`: a row for each genome in each sample, both named by files."""

from pathlib import PurePosixPath

import numpy as np

from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page
from taxasift.io.sample_names import named_by_files


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("samplefile", "genomefile", "contigname")):
        return None
    if "taxonomicabundance" not in columns.keys:
        raise InputError(f"{page.file} holds no abundances. Run `sylph profile`, not `query`.")
    page.file.refuse(["id_column"])
    samples = columns.texts("samplefile")
    genomes = np.array([PurePosixPath(path).name for path in columns.texts("genomefile")], object)
    # A database of viruses is one file, in which each contig is a genome.
    contigs = np.array([name.partition(" ")[0] for name in columns.texts("contigname")], object)
    first = dict(zip(genomes, contigs, strict=True))
    shared = {name for name, contig in zip(genomes, contigs, strict=True) if first[name] != contig}
    taxa = np.where([name in shared for name in genomes], contigs, genomes)
    table = columns.pivoted("taxonomicabundance", samples, taxa)
    return table.with_sample_ids(named_by_files(table.samples.index.tolist(), page.clues))
