"""The sentences of the methods paragraph that describe the statistics."""

from collections.abc import Iterator

from taxasift.answer.concluding import Answer
from taxasift.data.pair import Pair
from taxasift.inference.association import FALSE_DISCOVERY_RATE
from taxasift.inference.permutation import N_PERMUTATIONS
from taxasift.report.page.glossary import describe_best
from taxasift.report.results import PairResults
from taxasift.report.wording import METRIC_NAMES, interval, listing, number

_CONTROLS = {
    "depth": "a random forest on sequencing depth alone",
    "covariates": "a random forest on the covariates alone",
    "covariates_and_community": "one on the covariates and a kernel ridge summary of the community",
}


def statistics_sentences(results: PairResults, pair: Pair, answer: Answer) -> Iterator[str]:
    verdict, metric = answer.verdict, METRIC_NAMES[answer.verdict.metric]
    bounds = ""
    if verdict.low <= verdict.high:
        bounds = (
            f" (95% interval {interval(verdict.low, verdict.high)}, from a jackknife over "
            f"{'samples' if pair.design.groups is None else 'groups'} whose variance was doubled "
            "to allow for shared training data)"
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
    if pair.design.times is None or "within" in verdict.permutations:
        statistic = "the best standardised score of a cross-validated kernel ridge or a taxon"
    yield (
        "Association between community and target was tested on a statistic fixed in advance, "
        f"{statistic}, recomputed for each of {N_PERMUTATIONS} permutations "
        f"({verdict.permutations}; p = {verdict.p_value:.3g})."
    )
    if not verdict.recommended:
        yield f"No workflow was recommended: {verdict.objection}."
    adjusted = listing(["sequencing depth", *pair.design.covariates.columns])
    units = (
        "groups"
        if pair.design.groups is not None
        else "blocks of time" * (pair.design.times is not None)
    )
    clustered = units and f", with {units} as the independent units"
    yield (
        "Each sufficiently prevalent taxon was tested by regressing its log abundance, less the "
        f"shift common to all taxa, on the target, adjusted for {adjusted}{clustered}; taxa with "
        f"Benjamini-Hochberg q ≤ {FALSE_DISCOVERY_RATE} are called confirmed."
    )
