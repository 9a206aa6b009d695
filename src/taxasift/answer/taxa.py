"""The list of taxa: how often each was selected, its effect, and its twins."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.pair import Pair
from taxasift.data.table import CountTable
from taxasift.evaluation.association import associate
from taxasift.evaluation.twins import twin_sets
from taxasift.grid.folds import prepare_fold
from taxasift.grid.recipes import Recipe, build
from taxasift.grid.selections import FIT, Selections
from taxasift.grid.splits import Part

# Besides all confirmed taxa, the list holds this many of the most selected, per rank.
_LISTED = 200
_MOST_TWINS_NAMED = 20


def list_taxa(
    pair: Pair, everything: Part, transforms: dict[str, Recipe], selections: Selections
) -> pd.DataFrame:
    """The taxa worth a look, most selected first, and likewise for each rank that is pooled to.

    The column `identical` lists each taxon with its twins.
    """
    by_pooling: dict[str, tuple[Recipe | None, list[str]]] = {"": (None, [])}
    for name, transform in transforms.items():
        if (rank := rank_of(transform)) is not None:
            pooling = transform.model_copy(update={"steps": _pooling_steps(transform)})
            by_pooling.setdefault(rank, (pooling, []))[1].append(name)
    tables = [
        _list_rank(_pooled(pair, everything, pooling), selections, names).assign(rank=rank)
        for rank, (pooling, names) in by_pooling.items()
    ]
    return pd.concat(tables, ignore_index=True)


def rank_of(transform: Recipe) -> str | None:
    """The rank of a transform's outputs: "" for the table's own taxa, None for components."""
    if build(transform).reduces:
        return None
    steps = _pooling_steps(transform)
    return build(steps[-1]).rank.lower() if steps else ""


def _pooling_steps(transform: Recipe) -> list[Recipe]:
    return [step for step in transform.steps if step.use == "aggregate"]


def _pooled(pair: Pair, everything: Part, pooling: Recipe | None) -> Pair:
    if pooling is None:
        return pair
    fold = prepare_fold(pair, everything, pooling)
    taxonomy = fold.preparation.chain.taxonomy_after(pair.table.taxonomy)
    taxonomy = taxonomy.iloc[fold.preparation.outputs].set_axis(fold.features)
    table = CountTable(sparse.csr_array(fold.train), pair.table.samples, fold.features, taxonomy)
    return replace(pair, table=table)


def _list_rank(pair: Pair, selections: Selections, transforms: list[str]) -> pd.DataFrame:
    table = pair.table
    first_twin = twin_sets(table.counts)
    fits = selections.fits
    n_fits = (fits["transform"].isin(transforms) & (fits["n_features"] > 0)).sum()
    picks = selections.features[selections.features["transform"].isin(transforms)]
    names = picks["feature"].astype("category").cat
    column = table.taxa.get_indexer(names.categories)[names.codes]
    # Which of several identical taxa a selector takes is arbitrary, so they count as one.
    picks = picks[FIT].assign(taxon=first_twin[column])[column >= 0].drop_duplicates()
    times_picked = np.bincount(picks["taxon"], minlength=len(first_twin))

    taxa = associate(pair).reset_index(drop=True)
    taxa["frequency"] = times_picked / n_fits if n_fits else np.nan
    taxa = taxa[(first_twin == taxa.index) & ((times_picked > 0) | taxa["q_value"].notna())]
    taxa = taxa.sort_values(["frequency", "q_value"], ascending=[False, True], kind="stable")
    taxa = taxa[taxa["confirmed"] | (np.arange(len(taxa)) < _LISTED)]

    listed = taxa.index.to_numpy()
    members = np.flatnonzero(np.isin(first_twin, listed))
    identical = pd.Series(pair.taxon_names[members]).groupby(first_twin[members]).agg(list)
    identical = identical.reindex(listed)
    base_name = picks["selector"].str.partition("@")[0] if len(picks) else picks["selector"]
    selectors = base_name[picks["taxon"].isin(listed)].groupby(picks["taxon"]).unique()
    abundances = table.counts[:, listed]
    return taxa.assign(
        taxon=table.taxa[listed],
        lineage=table.lineages(listed),
        selectors=selectors.map("; ".join).reindex(listed, fill_value="").astype(str),
        prevalence=abundances.count_nonzero(axis=0) / len(pair.y),
        n_twins=[len(names) - 1 for names in identical],
        twins=["; ".join(names[1 : 1 + _MOST_TWINS_NAMED]) for names in identical],
        identical=identical,
    )
