from taxasift.curation import Diagnostics, Ledger, curate, diagnose
from taxasift.data.pair import Pair
from taxasift.grid.plans import ModelPlan, SelectionPlan
from taxasift.grid.splits import Splits, make_splits
from taxasift.grid.workflows import runnable_workflows
from taxasift.io import Community
from taxasift.project.pairs import Curation
from taxasift.spec.validation import Validation


def curate_pair(community: Community, settings: Curation) -> tuple[Pair, Ledger]:
    """Choose the samples and taxa for one target, and account for the rest."""
    names = (settings.dataset, settings.name)
    return curate(community, *names, settings.target, folds=settings.folds, time=settings.time)


def check_grid(pair: Pair, selection: SelectionPlan, modelling: ModelPlan) -> None:
    """Stop before any fit if nothing in the grid can take this pair."""
    runnable_workflows(pair, selection, modelling)


def split_samples(pair: Pair, validation: Validation) -> Splits:
    """Make the outer, inner and final splits that all workflows share."""
    return make_splits(pair, validation)


def diagnose_samples(pair: Pair) -> Diagnostics:
    """Measure depth, rarefaction curves and an NMDS, and flag outliers."""
    return diagnose(pair.table, pair.scale, seed=0)
