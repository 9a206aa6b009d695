"""A paragraph for a manuscript, from what really ran."""

import platform
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

from taxasift import __version__
from taxasift.answer.concluding import Answer
from taxasift.answer.results import PairResults
from taxasift.evaluation.association import FALSE_DISCOVERY_RATE
from taxasift.grid.recipes import CHAIN, ENSEMBLES
from taxasift.pair import Pair
from taxasift.report.wording import METRIC_NAMES, count, interval, listing, number
from taxasift.report.workflows import recipes, target_column

_LIBRARIES = ("kedro", "numpy", "scipy", "pandas", "scikit-learn", "numba", "statsmodels")
_CONTROLS = {
    "baseline": "the training mean or majority class",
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
        sentences += _statistics(pair, answer)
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
    scores, parts = results.trials.scores, []
    for part in ("transform", "selector", "model"):
        named, sizes = recipes(results, f"{part}s"), {}
        for name in scores[part].unique():
            method, _, size = name.partition("@")
            sizes.setdefault(method, (named[name], []))[1].append(size)
        swept = dict.fromkeys(size for _, own in sizes.values() for size in own if size)
        words = listing(
            _method(name, recipe | {"size": None} if any(own) else recipe)
            for name, (recipe, own) in sizes.items()
        )
        words += f", with rankings cut at {listing(swept)} taxa" if swept else ""
        parts.append(f"the {part}{'s' * (len(sizes) > 1)} {words}")
    n_workflows = len(scores.drop_duplicates(["transform", "selector", "model"]))
    yield f"We evaluated {count(n_workflows, 'workflow')}, made of {'; '.join(parts)}."
    group = results.settings["curation"]["target"]["group"]
    grouping = " Samples were treated as independent."
    if results.pair.groups is not None:
        source = "a part of the sample ID" if isinstance(group, dict) else group
        grouping = f" Groups were defined by {source}." if source else ""
    yield f"Validation was by {results.splits.description}.{grouping}"
    yield (
        "All workflows shared the same splits, and every transform, selector, tuned setting and "
        "model was fitted on training samples only."
    )


def _method(name: str, recipe: dict[str, Any]) -> str:
    """A method's name, with whatever departs from the method of that name."""
    details = [recipe["use"]] if recipe["use"] not in (name, CHAIN) else []
    if steps := [_method(step["use"], step) for step in recipe["steps"]]:
        if recipe["use"] in ENSEMBLES:
            details.append(f"of {listing(steps)}")
        elif steps != [name]:
            details.append(" then ".join(steps))
    details += [f"{key} = {value}" for key, value in recipe["settings"].items()]
    details += [f"{key} = {_method(part['use'], part)}" for key, part in recipe["parts"].items()]
    if size := recipe["size"]:
        details.append("size chosen on inner folds" if size == "auto" else f"{size} taxa")
    return f"{name} ({', '.join(details)})" if details else name


def _statistics(pair: Pair, answer: Answer) -> Iterator[str]:
    verdict, metric = answer.verdict, METRIC_NAMES[answer.verdict.metric]
    units = "samples" if pair.groups is None else "groups"
    bounds = ""
    if verdict.low <= verdict.high:
        bounds = (
            f" (95% interval {interval(verdict.low, verdict.high)}, by a jackknife over {units})"
        )
    yield (
        f"Workflows were ranked by the {metric} of their pooled held-out predictions. The best, "
        f"{' / '.join(verdict.best)}, scored {number(verdict.naive)}, and "
        f"{number(verdict.estimate)} after bootstrap bias correction for having been picked{bounds}."
    )
    controls = [_CONTROLS[name] for name in answer.controls["control"] if name in _CONTROLS]
    yield f"It was compared, on the same splits, with {listing(controls)}."
    yield (
        "Association between community and target was tested on a statistic fixed in advance, "
        "the highest standardised score of a cross-validated kernel ridge and of the best single "
        f"taxon, recomputed for each permutation ({verdict.permutations}; p = {verdict.p_value:.3g})."
    )
    if not verdict.recommended:
        yield f"No workflow was recommended: {verdict.objection}."
    adjusted = listing(["sequencing depth", *pair.covariates.columns])
    clustered = ", with groups as the independent units" * (pair.groups is not None)
    yield (
        "Each sufficiently prevalent taxon was tested by regressing its log abundance, less the "
        f"shift common to all taxa, on the target, adjusted for {adjusted}{clustered}; taxa with "
        f"Benjamini-Hochberg q ≤ {FALSE_DISCOVERY_RATE} are called confirmed."
    )
