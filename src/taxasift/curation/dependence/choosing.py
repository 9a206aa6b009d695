"""Which of several overlapping units to name."""

from taxasift.curation.dependence.candidates import Candidate
from taxasift.curation.dependence.samples import numbered
from taxasift.curation.dependence.units import Unit


def likeliest(units: list[Unit]) -> Unit:
    """Of those that cost about as much as any, the closest. A column needs only half the cost."""
    most = max(unit.survival.lost for unit in units)
    costly = [unit for unit in units if unit.survival.lost >= most / 2]
    for kinds in (["column"], ["target", "pattern"], ["near-copies"]):
        if units := [unit for unit in costly if unit.candidate.kind in kinds]:
            break
    most = max(unit.survival.lost for unit in units)
    return closest([unit for unit in units if unit.survival.lost >= 0.75 * most])


def closest(units: list[Unit]) -> Unit:
    """The plainest of those with about the closest ties."""
    highest = max(unit.resemblance for unit in units)
    units = [unit for unit in units if unit.resemblance >= 0.6 * highest]
    units = [unit for unit in units if unit.candidate.kind == "column"] or units
    highest = max(unit.resemblance for unit in units)
    return next(unit for unit in units if unit.resemblance >= 0.9 * highest)


def as_column(found: Candidate, shaping: list[Candidate]) -> Candidate:
    """A column that holds the levels of a stem whole, and is not much coarser; or else `found`."""
    n_levels = found.levels.max() + 1
    for each in shaping if found.kind == "pattern" else []:
        is_near = each.kind == "column" and each.levels.max() + 1 >= max(5, n_levels / 2)
        if is_near and numbered(found.levels, each.levels).max() + 1 == n_levels:
            return each
    return found
