"""The list of taxa: how often each was selected, its effect, and its worth to the best model."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.evaluation.association import associate
from taxasift.evaluation.importance import held_out_importance
from taxasift.evaluation.twins import twin_sets
from taxasift.grid.cells import OK, Cell, Outcome
from taxasift.grid.choices import Choice
from taxasift.grid.engine import Engine
from taxasift.grid.fitted_model import FittedModel
from taxasift.grid.folds import prepare_fold, take_columns
from taxasift.grid.recipes import Recipe, build
from taxasift.grid.selections import FIT, Selections
from taxasift.grid.splits import Part
from taxasift.grid.workflows import Workflow
from taxasift.pair import Pair
from taxasift.table import CountTable
from taxasift.types import Matrix

# Besides all confirmed taxa, the list holds this many of the most selected, per rank.
_LISTED = 200
_MOST_TWINS_NAMED = 20
# Importance is measured for the leading taxa among those that the model uses.
_MEASURED = 50
# Shuffled values per taxon and fold. Each costs a prediction, which is dear on a whole table.
_DRAWS, _DRAWS_ON_MANY_COLUMNS, _MANY_COLUMNS = 100, 25, 1000


def list_taxa(
    pair: Pair, everything: Part, transforms: dict[str, Recipe], selections: Selections
) -> pd.DataFrame:
    """The taxa worth a look, most selected first, and likewise for each rank that is pooled to."""
    by_pooling: dict[str, tuple[Recipe | None, list[str]]] = {"": (None, [])}
    for name, transform in transforms.items():
        if not build(transform).reduces:
            steps = [step for step in transform.steps if step.use == "aggregate"]
            pooling = transform.model_copy(update={"steps": steps}) if steps else None
            rank = build(steps[-1]).rank.lower() if steps else ""
            by_pooling.setdefault(rank, (pooling, []))[1].append(name)
    tables = [
        _list_rank(_pooled(pair, everything, pooling), selections, names).assign(rank=rank)
        for rank, (pooling, names) in by_pooling.items()
    ]
    return pd.concat(tables, ignore_index=True)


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
    copies = np.flatnonzero(
        np.isin(first_twin, listed) & (first_twin != np.arange(len(first_twin)))
    )
    twins = pd.Series(table.taxa[copies]).groupby(first_twin[copies])
    base_name = picks["selector"].str.partition("@")[0] if len(picks) else picks["selector"]
    selectors = base_name[picks["taxon"].isin(listed)].groupby(picks["taxon"]).unique()
    abundances = table.counts[:, listed]
    return taxa.assign(
        taxon=table.taxa[listed],
        lineage=table.lineages(listed),
        selectors=selectors.map("; ".join).reindex(listed, fill_value="").astype(str),
        prevalence=abundances.count_nonzero(axis=0) / len(pair.y),
        n_twins=twins.size().reindex(listed, fill_value=0),
        twins=twins.agg(lambda ids: "; ".join(ids.iloc[:_MOST_TWINS_NAMED]))
        .reindex(listed, fill_value="")
        .astype(str),
    )


def importances(
    pair: Pair,
    parts: list[Part],
    workflow: Workflow,
    choices: list[Choice],
    listed: pd.Series,
    engine: Engine,
) -> np.ndarray:
    """The rise in held-out loss when each listed taxon is shuffled, as a mean over folds.

    It is 0 for a taxon that the workflow never selected, and missing where it was not measured.
    """
    is_used = np.ones(len(listed), dtype=bool)
    if choices[0].features is not None:
        is_used = listed.isin({name for c in choices for name in c.features or []}).to_numpy()
    measured = np.flatnonzero(is_used)[:_MEASURED]
    names = listed.iloc[measured].tolist()
    cells = {
        at: Cell(shuffle_taxa, (part, workflow, choice.features and sorted(choice.features), names))
        for at, (part, choice) in enumerate(zip(parts, choices, strict=True))
    }
    outcomes = engine.run(pair, cells, "weighing taxa").values()
    rises = pd.DataFrame([outcome["rises"] for outcome in outcomes if outcome["status"] == OK])
    importance = np.where(is_used, np.nan, 0.0)
    importance[measured] = rises.reindex(columns=range(len(names))).mean()
    return importance


def shuffle_taxa(
    pair: Pair, part: Part, workflow: Workflow, features: list[str] | None, names: list[str]
) -> Outcome:
    """The cell that refits a fold's model and shuffles each of `names` among the test samples."""
    model = FittedModel.fit(pair, part, workflow, features)
    columns = model.fold.features[model.columns].get_indexer(names)
    n_draws = _DRAWS_ON_MANY_COLUMNS if len(model.columns) > _MANY_COLUMNS else _DRAWS
    drawn = np.random.default_rng(part.seed).permutation(len(part.test))[:n_draws]
    observed, totals = pair.y[part.test[drawn]], pair.totals[part.test[drawn]]

    def predict(X: Matrix, rows: np.ndarray) -> np.ndarray:
        probabilities = model.probabilities(X, totals[rows])
        if probabilities is not None:
            return probabilities
        predicted = model.predict(X, totals[rows])
        return np.eye(len(pair.classes))[predicted] if pair.classes else predicted

    X, rises = take_columns(model.fold.test[drawn], model.columns), np.zeros(len(names))
    rises[columns >= 0] = held_out_importance(
        predict, X, observed, pair.task, columns[columns >= 0], part.seed, n_draws
    )
    return {"rises": rises.tolist()}
