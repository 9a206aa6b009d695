"""A paragraph for a manuscript, from what really ran."""

import platform
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from inspect import signature

from taxasift import __version__
from taxasift.answer.concluding import Answer
from taxasift.answer.results import PairResults
from taxasift.data.pair import Pair
from taxasift.evaluation.association import FALSE_DISCOVERY_RATE
from taxasift.evaluation.permutation import permutation_p_value
from taxasift.grid.workflows import WORKFLOW
from taxasift.report.page.glossary import describe_best, listed_in_full, takes_counts
from taxasift.report.wording import METRIC_NAMES, count, interval, listing, number
from taxasift.report.workflows import recipes, target_column, with_sizes

_N_PERMUTATIONS = signature(permutation_p_value).parameters["n_permutations"].default
_LIBRARIES = ("kedro", "numpy", "scipy", "pandas", "scikit-learn", "numba", "statsmodels")
_CONTROLS = {
    "depth": "a random forest on sequencing depth alone",
    "covariates": "a random forest on the covariates alone",
    "covariates_and_community": "one on the covariates and a kernel ridge summary of the community",
}


def methods_paragraph(results: PairResults) -> str:
    pair, answer = results.pair, results.answer
    assert pair is not None
    sentences = list(_data(results, pair))
    if results.trials is not None and results.splits is not None:
        sentences += _grid(results)
    if answer is not None and answer.verdict.best:
        sentences += _statistics(results, pair, answer)
    if results.optimism is not None:
        sentences.append(
            "To measure leakage, taxa were also selected on all samples before splitting, with "
            "true and with shuffled labels; those scores are optimistic and entered no conclusion."
        )
    seed = results.settings["validation"]["seed"]
    sentences.append(f"The analysis used {software()}, with random seed {seed}.")
    if results.checksums:
        files = listing(f"{name} ({digest})" for name, digest in results.checksums.items())
        sentences.append(f"The input files, with their SHA-256 checksums, were {files}.")
    return " ".join(sentences)


@cache
def software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"taxasift {__version__} (Python {platform.python_version()}, {libraries})"


def _data(results: PairResults, pair: Pair) -> Iterator[str]:
    n_samples, n_taxa = pair.table.counts.shape
    table = {"reads": "read counts", "proportions": "proportions"}.get(pair.scale, "abundances")
    table = table if results.checksums else f"simulated {table}"
    target = f"{len(pair.classes)} classes" if pair.classes else "numeric"
    target += ", modelled as its logarithm and scored on its own scale" * pair.log_target
    yield (
        f"The target was {target_column(results)} ({target}), and the predictors were {table} of "
        f"{count(n_taxa, 'taxon', 'taxa')} in {count(n_samples, 'sample')}."
    )
    if results.ledger is not None:
        dropped = results.ledger.entries.query("not kept").value_counts(["kind", "reason"])
        losses = [
            f"{count(n, kind, 'taxa' if kind == 'taxon' else '')} ({reason})"
            for (kind, reason), n in dropped.sort_index().items()
        ]
        if losses:
            yield f"Curation had removed {listing(losses)}."


def _grid(results: PairResults) -> Iterator[str]:
    assert results.trials is not None and results.splits is not None and results.pair is not None
    ran = with_sizes(results.trials.scores.drop_duplicates(WORKFLOW))
    yield f"We evaluated {count(len(ran), 'workflow')} of transform, selector and model."
    for part in WORKFLOW:
        named = recipes(results, f"{part}s")
        # A swept selector is named once, and its sizes follow.
        methods = {
            name.partition("@")[0]: named[name] | ({"size": None} if "@" in name else {})
            for name in ran[part].unique()
        }
        subject = f"The {part}s were" if len(methods) > 1 else f"The {part} was"
        yield f"{subject} {listed_in_full(list(methods.values()))}."
        if part == "selector" and (sizes := [size for size in ran["size"].unique() if size]):
            yield f"Each ranking was cut at {listing(sizes)} taxa."
    if any(takes_counts(recipes(results, "models")[name]) for name in ran["model"].unique()):
        yield "Kernel ridges and blends take the counts untransformed and make their own views."
    group = results.settings["curation"]["target"]["group"]
    grouping = " Samples were treated as independent." * (results.pair.times is None)
    if results.pair.groups is not None:
        source = "a part of the sample ID" if isinstance(group, dict) else group
        grouping = f" Groups were defined by {source}." if source else ""
    yield f"Validation was by {results.splits.description}.{grouping}"
    yield (
        "All workflows shared the same splits, and every transform, selector, tuned setting and "
        "model was fitted on training samples only."
    )


def _statistics(results: PairResults, pair: Pair, answer: Answer) -> Iterator[str]:
    verdict, metric = answer.verdict, METRIC_NAMES[answer.verdict.metric]
    bounds = ""
    if verdict.low <= verdict.high:
        bounds = (
            f" (95% interval {interval(verdict.low, verdict.high)}, from a jackknife over "
            f"{'samples' if pair.groups is None else 'groups'} whose variance was doubled to allow "
            "for shared training data)"
        )
    yield (
        f"Workflows were ranked by the {metric} of their pooled held-out predictions. The best, "
        f"{describe_best(results)}, scored {number(verdict.naive)}, and {number(verdict.estimate)} "
        f"after bootstrap bias correction for having been picked{bounds}."
    )
    controls = [f"guessing the training {'majority' if pair.classes else 'mean'}"]
    controls += [_CONTROLS[name] for name in answer.controls["control"] if name in _CONTROLS]
    yield f"It was compared, on the same splits, with {listing(controls)}."
    statistic = "the score of a cross-validated kernel ridge"
    if pair.times is None or "within" in verdict.permutations:
        statistic = "the best standardised score of a cross-validated kernel ridge or a taxon"
    yield (
        "Association between community and target was tested on a statistic fixed in advance, "
        f"{statistic}, recomputed for each of {_N_PERMUTATIONS} permutations "
        f"({verdict.permutations}; p = {verdict.p_value:.3g})."
    )
    if not verdict.recommended:
        yield f"No workflow was recommended: {verdict.objection}."
    adjusted = listing(["sequencing depth", *pair.covariates.columns])
    units = "groups" if pair.groups is not None else "blocks of time" * (pair.times is not None)
    clustered = units and f", with {units} as the independent units"
    yield (
        "Each sufficiently prevalent taxon was tested by regressing its log abundance, less the "
        f"shift common to all taxa, on the target, adjusted for {adjusted}{clustered}; taxa with "
        f"Benjamini-Hochberg q ≤ {FALSE_DISCOVERY_RATE} are called confirmed."
    )
