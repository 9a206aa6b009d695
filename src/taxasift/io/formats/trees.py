"""Newick trees, parsed by Biopython."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import IO, Any

import numpy as np

from taxasift.data.phylogeny import Phylogeny
from taxasift.errors import InputError
from taxasift.io.community import Remarks
from taxasift.io.files import as_text
from taxasift.io.identifiers import as_ids
from taxasift.io.limits import LIMITS, check_limit
from taxasift.spec.sources import SourceFile


def read_newick(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> Phylogeny:
    from Bio.Phylo import NewickIO

    text = as_text(stream, file, remarks).read(LIMITS["bytes of Newick"] + 1)
    check_limit(file, len(text), "bytes of Newick")
    check_limit(file, text.count(",") + text.count("("), "nodes in a tree")
    if not text.lstrip("\ufeff \n").startswith(("(", "[")):
        raise InputError(
            f"{file} is not a Newick tree, which starts with a bracket. Convert it, for example "
            "with write.tree() of the R package ape."
        )
    trees = list(islice(NewickIO.Parser.from_string(text.lstrip("\ufeff")).parse(), 2))
    if len(trees) > 1:
        raise InputError(f"{file} holds several trees. Give one, such as their consensus.")
    return walked(trees[0].root, lambda node: (node.clades, node.branch_length, node.name))


def walked(root: Any, describe: Callable[[Any], tuple[Sequence, Any, Any]]) -> Phylogeny:
    """The tree below a node, given a function for a node's children, branch length and name."""
    parents: list[int] = []
    lengths, tips, names = [], [], []
    # No recursion, since real trees are thousands of nodes deep.
    waiting = [(root, -1)]
    while waiting:
        node, parent = waiting.pop()
        children, length, name = describe(node)
        waiting += [(child, len(parents)) for child in reversed(children)]
        if not children:
            tips.append(len(parents))
            names.append(name or "")
        lengths.append(length if parents else 0)
        parents.append(parent)
    return Phylogeny(np.array(parents), np.array(lengths, float), np.array(tips), as_ids(names))
