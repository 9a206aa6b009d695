"""What follows from the evidence: an action with a note, a doubt, or a stop."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from taxasift.curation.dependence import wording
from taxasift.curation.dependence.candidates import Candidate, named_candidates, near_copies
from taxasift.curation.dependence.orders import (
    Drift,
    Order,
    completed,
    find_orders,
    is_a_period,
    order_of_ids,
    strongest_drift,
    suffices,
)
from taxasift.curation.dependence.samples import (
    Samples,
    covariate_terms,
    effective_levels,
    numbered,
)
from taxasift.curation.dependence.units import Unit, find_units
from taxasift.curation.ledger import Bookkeeper
from taxasift.curation.values import as_labels, metadata_column, without_missing
from taxasift.data.design import Design
from taxasift.data.pair import Pair
from taxasift.errors import InputError
from taxasift.io.identifiers import parts_of_ids
from taxasift.spec.targets import Target, is_none

_MOST_SITES_TRIED = 4
_MOST_ADJUSTED = 3


def checked_design(pair: Pair, target: Target, book: Bookkeeper) -> Design:
    """The pair's design, with what the data show about dependence. Notes go into `book`."""
    check = _Check(pair, target, book)
    check.run()
    return check.design


class _Check:
    def __init__(self, pair: Pair, target: Target, book: Bookkeeper) -> None:
        self.design, self.target, self.book = pair.design, target, book
        self.ids, self.samples = pair.design.samples, Samples.of(pair)
        self.column = str(metadata_column(book.community, target.column).name)
        self.metadata = book.community.metadata.loc[self.ids].drop(columns=self.design.covariates)
        self.near_copies = near_copies(self.samples.profiles)

    def run(self) -> None:
        units, shaping = self._units()
        for _ in range(_MOST_ADJUSTED if self.design.is_forward else 0):
            sites = [unit for unit in units if unit.is_recognised and self._is_revisited(unit)]
            if not sites:
                break
            self._adjust_for(_likeliest(sites).candidate)
            units, shaping = self._units()

        orders = self._orders()
        drift = strongest_drift(self.samples, orders, self._series)
        if order := orders[0] if self.design.times is not None else drift and drift.order:
            units = [
                unit
                for unit in units
                if not is_a_period(self.samples, unit.candidate.levels, order, self._series)
            ]
        if inflating := [unit for unit in units if self._matters(unit)]:
            unit = _likeliest(inflating)
            self._deal_with(
                _named(unit.candidate, shaping), wording.evidence(unit, inflating, self.ids)
            )
            drift = strongest_drift(self.samples, orders, self._series)
        else:
            if self.design.groups is None and not self.design.is_forward:
                drift = self._drift_in_sites(orders, shaping, drift)
            if costly := [unit for unit in units if unit.is_recognised]:
                self.book.notes.append(wording.evidence(_likeliest(costly), [], self.ids))
        if drift and self.design.times is None:
            self._adopt(drift)

    def _units(self) -> tuple[list[Unit], list[Candidate]]:
        named = named_candidates(self.metadata, self.column)
        return find_units(self.samples, chain(named, [self.near_copies]))

    def _matters(self, unit: Unit) -> bool:
        """Near-copies may be one habitat. Keeping them whole costs nothing, but a doubt does."""
        if unit.candidate.kind == "near-copies" and self.target.group is not None:
            return unit.inflates and unit.survival.lost >= unit.survival.score / 4
        return unit.inflates

    def _orders(self) -> list[Order]:
        if self.design.times is not None:
            return [Order(self.target.time or "time", self.design.times, is_clock=True)]
        others = self.metadata.drop(columns=self.column)
        if self.design.groups is not None and isinstance(self.target.group, str):
            group = metadata_column(self.book.community, self.target.group).name
            others = others.drop(columns=group, errors="ignore")
        return list(find_orders(others)) or order_of_ids(self.ids)

    @property
    def _series(self) -> np.ndarray:
        groups = self.design.groups if self.design.suspected is None else self.design.suspected
        return np.zeros(len(self.ids), dtype=int) if groups is None else numbered(groups)

    def _drift_in_sites(
        self, orders: list[Order], shaping: list[Candidate], overall: Drift | None
    ) -> Drift | None:
        """Several series side by side hide each other's drift, until they are told apart."""
        sites = [each for each in shaping if len(self.ids) >= 3 * effective_levels(each.levels)]
        for site in sorted(sites, key=lambda each: each.kind != "column")[:_MOST_SITES_TRIED]:
            drift = strongest_drift(self.samples, orders, site.levels)
            if (
                drift
                and drift.order.name
                and not (overall and suffices(overall, drift, self.samples))
                and not is_a_period(self.samples, site.levels, drift.order, 0 * site.levels)
            ):
                subject = wording.who(site, self.ids)
                self._deal_with(site, f"{subject} form a series. {wording.drifting(drift)}.")
                return drift
        return overall

    def _is_revisited(self, unit: Unit) -> bool:
        """Whether most samples belong to a level that lasts for longer than a fold."""
        moments = pd.Series(self.design.times).rank(pct=True).groupby(unit.candidate.levels)
        is_named = unit.candidate.kind in ("column", "pattern")
        return is_named and (moments.transform("max") - moments.transform("min")).median() > 0.25

    def _adjust_for(self, site: Candidate) -> None:
        if site.kind == "pattern":
            name, labels = "ID stem", pd.Series(parts_of_ids(self.ids, site.name), self.ids)
        else:
            name = site.name
            labels = as_labels(without_missing(self.metadata.pop(name).astype(object)))
        covariates = pd.DataFrame({**self.design.covariates, name: labels.astype(str)})
        self.design = replace(self.design, covariates=covariates)
        terms = covariate_terms(covariates, len(self.ids))
        self.samples = replace(self.samples, covariate_terms=terms)
        self.book.notes.append(
            f"{wording.who(site, self.ids)} resemble each other and lie in both the past and the "
            f"future, so {name!r} was added to the covariates."
        )

    def _deal_with(self, candidate: Candidate, evidence: str) -> None:
        remedy = wording.remedy(candidate, self.samples, list(self.design.covariates))
        firsts = np.unique(levels := self._with_groups(candidate.levels), return_index=True)[1]
        labels = np.array(self.ids[firsts], dtype=str)[levels]
        if self.target.group is not None:
            doubts = [*self.design.doubts, f"{evidence} {remedy}"]
            self.design = replace(self.design, suspected=labels, doubts=doubts)
        elif candidate.kind == "near-copies":
            self.design = replace(self.design, groups=labels)
            self.book.notes.append(f"{evidence} Each set was therefore kept whole, as a group.")
        else:
            raise InputError(
                f"{evidence} {remedy} With `group: none` the run goes on, but its answer carries "
                "this doubt."
            )

    def _with_groups(self, levels: np.ndarray) -> np.ndarray:
        """Join the levels that share a declared group, unless hardly more than one is left."""
        members = sparse.csr_array((np.ones(len(levels)), (levels, self.samples.groups)))
        links = sparse.block_array([[None, members], [members.T, None]])
        joined = numbered(connected_components(links)[1][levels])
        return joined if effective_levels(joined) >= 1.5 else levels

    def _adopt(self, drift: Drift) -> None:
        order, said = drift.order, wording.drifting(drift)
        if is_none(self.target.time):
            doubt = f"{said}, but `time: none` treats the samples as unordered. Remove that line."
            self.design = replace(self.design, doubts=[*self.design.doubts, doubt])
            return
        self.design = replace(self.design, times=completed(order.times))
        note = f"{said}, so that order was taken as `time`."
        if n_unknown := np.isnan(order.times).sum():
            note += f" The {n_unknown:,} samples without a value stand beside the nearest ID."
        self.book.notes.append(note)


def _likeliest(units: list[Unit]) -> Unit:
    """Of those that cost about as much as any, the plainest with about the closest ties."""
    most = max(unit.survival.lost for unit in units)
    named = [unit for unit in units if unit.candidate.kind != "near-copies"]
    units = [unit for unit in named if unit.survival.lost >= most / 2] or units
    most = max(unit.survival.lost for unit in units)
    units = [unit for unit in units if unit.survival.lost >= 0.75 * most]
    closest = max(unit.resemblance for unit in units)
    units = [unit for unit in units if unit.resemblance >= 0.6 * closest]
    units = [unit for unit in units if unit.candidate.kind == "column"] or units
    closest = max(unit.resemblance for unit in units)
    return next(unit for unit in units if unit.resemblance >= 0.9 * closest)


def _named(found: Candidate, shaping: list[Candidate]) -> Candidate:
    """A column that holds the levels of a stem whole, and is not much coarser; or else `found`."""
    n_levels = found.levels.max() + 1
    for each in shaping if found.kind == "pattern" else []:
        is_near = each.kind == "column" and each.levels.max() + 1 >= max(5, n_levels / 2)
        if is_near and numbered(found.levels, each.levels).max() + 1 == n_levels:
            return each
    return found
