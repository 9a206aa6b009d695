"""The sentences of the methods paragraph that describe the statistics."""

from collections.abc import Iterator

from taxasift.answer.concluding import Answer
from taxasift.data.pair import Pair
from taxasift.inference.association import CONVINCING_ALONE, FALSE_DISCOVERY_RATE
from taxasift.inference.covariates import covariate_terms
from taxasift.inference.permutation import N_PERMUTATIONS
from taxasift.inference.taxon_tests import Evidence, evidence_in
from taxasift.report.page.glossary import describe_best
from taxasift.report.results import PairResults
from taxasift.report.wording import METRIC_NAMES, interval, listing, number
from taxasift.tasks.classification import Classification
from taxasift.validation.units import are_strata, known_groups, known_times

_WAVES = (
    ", with {} decomposed into temporal eigenvectors to allow for autocorrelation, and any trend "
    "or cycle of the target removed"
)
_EVIDENCE = {
    Evidence.SAMPLES: "",
    Evidence.STRATA: ", comparing samples within each group",
    Evidence.GROUPS: ", with groups as the independent units",
    Evidence.SERIES: _WAVES.format("each series"),
    Evidence.SERIES_OF_GROUPS: _WAVES.format("the means of the groups"),
}
_CONTROLS = {
    "depth": "a random forest on sequencing depth alone",
    "covariates": "the best of a linear model, a spline and a forest on the covariates alone",
    "covariates_and_community": "those models given a kernel ridge summary of the community too",
}


def statistics_sentences(results: PairResults, pair: Pair, answer: Answer) -> Iterator[str]:
    verdict, metric = answer.verdict, METRIC_NAMES[answer.verdict.metric]
    bounds = ""
    if verdict.low <= verdict.high:
        bounds = f" (95% interval {interval(verdict.low, verdict.high)}, {_jackknife(pair)})"
    if isinstance(pair.task, Classification):
        yield f"Classes were called by {pair.task.operating_point}."
    yield f"Workflows were ranked by the {metric} of their pooled held-out predictions."
    if results.trials is not None and results.trials.held_out.is_ranked_within_folds:
        yield "As class shares differed between folds, areas under curves were taken within folds."
    if answer.default and len(answer.leaderboard) > 1:
        yield (
            f"A default fixed in advance ({' / '.join(answer.default)}) was kept unless another "
            "workflow beat it in a paired comparison that allowed for the number tried."
        )
    yield (
        f"The chosen one, {describe_best(results)}, scored {number(verdict.naive)}, and "
        f"{number(verdict.estimate)} after bootstrap bias correction for the choice{bounds}."
    )
    controls = [f"guessing the training {'majority' if pair.classes else 'mean'}"]
    controls += [_CONTROLS[name] for name in answer.controls["control"] if name in _CONTROLS]
    yield f"It was compared, on the same splits, with {'; with '.join(controls)}."
    yield (
        "Association between community and target was tested on a statistic fixed in advance, the "
        "best standardised score of a cross-validated kernel ridge or a taxon, recomputed for each "
        f"of {N_PERMUTATIONS} permutations ({verdict.permutations}; p = {verdict.p_value:.3g})."
    )
    if verdict.p_adjusted >= 0:
        yield (
            f"The test was repeated with adjustment for {_adjustments(pair)}, by the method of "
            f"Freedman and Lane (p = {verdict.p_adjusted:.3g})."
        )
    if not verdict.recommended:
        yield f"No workflow was recommended: {verdict.objection}."
    evidence = evidence_in(pair.design, pair.task.contrasts(pair.y))
    unit = _EVIDENCE[evidence]
    if known_groups(pair.design) is not None and evidence in (Evidence.STRATA, Evidence.SERIES):
        unit += ", and errors widened as far as effects differed between groups"
    yield (
        "Each sufficiently prevalent taxon was tested by regressing its log abundance, less the "
        f"shift common to all taxa, on the target, with the same adjustment{unit}. Where the "
        "target went with a large common shift, samples were first thinned to level it. Taxa with "
        f"Benjamini-Hochberg q ≤ {FALSE_DISCOVERY_RATE} (made stricter for very short lists) are "
        "called confirmed, provided that the "
        f"adjusted test of the community was significant or some taxon had q ≤ {CONVINCING_ALONE}."
    )


def _jackknife(pair: Pair) -> str:
    groups = known_groups(pair.design)
    finer = "samples" if known_times(pair.design) is None else "blocks of time"
    words = (
        f"from a jackknife over {finer if groups is None else 'groups'} whose variance was doubled "
        "to allow for shared training data"
    )
    if groups is not None and are_strata(pair.task.contrasts(pair.y), groups):
        words += f", and combined with one over {finer}, as the groups were few"
    return words


def _adjustments(pair: Pair) -> str:
    depth = "sequencing depth"
    if pair.table.scale != "reads":
        depth += " (judged from the smallest values)"
    return listing([depth, *covariate_terms(pair)])
