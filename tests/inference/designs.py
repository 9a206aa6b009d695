"""Ordinary study designs that tempt false claims, as tables that go through curation.

Each function takes a generator, from which it also draws its size, and returns a `Case`.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.curation import curate
from taxasift.data.table import CountTable
from taxasift.io.community import Community
from taxasift.spec.targets import Curation
from taxasift.spec.validation import Validation

N_TAXA, N_FRESH = 120, 1000


@dataclass
class Case:
    """`effects` holds the true log2 fold change of each taxon that changes with `y`.

    `fresh` holds the counts and `y` of samples from new cohorts, lakes or times.
    """

    counts: np.ndarray
    columns: dict
    settings: dict = field(default_factory=lambda: {"group": "none"})
    effects: dict = field(default_factory=dict)
    validation: dict = field(default_factory=dict)
    ids: list | None = None
    fresh: tuple | None = None

    def community(self):
        ids = pd.Index(self.ids or [f"S{i:04}" for i in range(len(self.counts))])
        order = ids.argsort()
        taxa = pd.Index([f"{i:03}" for i in range(self.counts.shape[1])])
        counts = sparse.csr_array(self.counts[order], dtype=float)
        table = CountTable(counts, ids[order], taxa, pd.DataFrame(index=taxa))
        metadata = pd.DataFrame(self.columns, index=ids).iloc[order].round(4).astype(str)
        return Community(table, metadata)

    def curated(self, seed=0, metric=None):
        """The pair and its validation."""
        validation = Validation(seed=seed, repeats=1, **self.validation)
        target = {"column": "y", **self.settings}
        settings = Curation(
            dataset="d", name="y", target=target, forward=validation.time, metric=metric
        )
        return curate(self.community(), settings)[0], validation


def noise(rng, n_rows, spread=1.0):
    return rng.normal(0, spread, (n_rows, N_TAXA))


def sequenced(rng, changes, depths=None):
    """Reads of taxa whose typical abundance falls with their number."""
    abundances = np.exp(changes + np.linspace(3, -4, changes.shape[1]))
    depths = rng.lognormal(9.5, 0.35, len(changes)) if depths is None else depths
    return rng.multinomial(depths.astype(int), abundances / abundances.sum(axis=1)[:, None])


def plant(rng, changes, driver, size, n_taxa=15):
    """Let some common taxa follow `driver`, and give their effects."""
    taxa = rng.choice(np.arange(5, 45), n_taxa, replace=False) if size else np.arange(0)
    slopes = np.resize([size, -size], len(taxa))
    changes[:, taxa] += np.outer(driver, slopes)
    return dict(zip(taxa, slopes / np.log(2), strict=True))


def fresh_samples(rng, changes, driver, effects):
    changes[:, list(effects)] += np.outer(driver, list(effects.values())) * np.log(2)
    return sequenced(rng, changes)


def labelled(is_case):
    return np.where(is_case, "sick", "healthy")


def dates(days):
    return (np.datetime64("2021-03-01") + np.asarray(days, dtype=int)).astype(str)


def drift(rng, days, n_series, memory):
    """Series of unit variance whose correlation is `memory` after a week."""
    values = rng.normal(size=(len(days), n_series))
    for at, gap in enumerate(np.diff(days), 1):
        kept = memory ** (gap / 7)
        values[at] = kept * values[at - 1] + np.sqrt(1 - kept**2) * values[at]
    return values


def series(
    rng, lakes=(1, 1), effect=0.0, memory=(0.6, 0.95), *, uneven=False, replicates=1, trend=0.0,
    season=0.0, shared=0.0, classes=False, declared=True, forward=False,
):  # fmt: skip
    """Target and taxa drift, rise and cycle on their own. Column 0 of `values` is the target."""
    n_lakes, memory = rng.integers(lakes[0], lakes[1] + 1), rng.uniform(*memory)
    n_dates = max(rng.integers(80, 200) // (n_lakes * replicates), 8)
    days = np.cumsum(1 + rng.geometric(1 / 6, n_dates) if uneven else np.full(n_dates, 7))
    period, phases = rng.uniform(0.2, 0.7) * days[-1], rng.uniform(0, 7, N_TAXA + 1)
    heights = np.r_[1, rng.normal(size=N_TAXA) * (rng.random(N_TAXA) < rng.uniform(0.3, 1))]
    common = shared * drift(rng, days, N_TAXA + 1, memory)
    common += trend * np.outer((days - days.mean()) / days.std(), heights)
    common += season * heights * np.sin(2 * np.pi * days[:, None] / period + phases)
    by_lake = [common + drift(rng, days, N_TAXA + 1, memory) for _ in range(n_lakes)]
    values = np.repeat(np.vstack(by_lake), replicates, axis=0)
    lake = np.repeat(np.arange(n_lakes), n_dates * replicates)
    of_lakes = noise(rng, n_lakes, 0.7)
    changes = values[:, 1:] + of_lakes[lake] + noise(rng, len(lake), 0.3)
    y = values[:, 0] / values[:, 0].std()
    effects = plant(rng, changes, y, effect)
    columns = {
        "y": labelled(y > np.median(y)) if classes else y,
        "taken": dates(np.tile(np.repeat(days, replicates), n_lakes)),
        "lake": np.char.add("lake", lake.astype(str)),
    }
    settings = {"group": "lake" if n_lakes > 1 and not forward else "none"} | {"time": "taken"}
    if not declared:
        settings = {"group": "lake"} if n_lakes > 1 else {}
    case = Case(sequenced(rng, changes), columns, settings, effects)
    case.validation = {"time": "taken"} if forward else {}
    if effect:
        later = rng.normal(size=N_FRESH) / values[:, 0].std()
        of_lakes = of_lakes if n_lakes == 1 else noise(rng, N_FRESH, 0.7)
        changes = of_lakes + noise(rng, N_FRESH, np.hypot(1, 0.3))
        case.fresh = fresh_samples(rng, changes, later, effects), later
    return case


def future_of_sites(rng):
    n_sites, n_weeks = rng.integers(3, 7), rng.integers(20, 40)
    site, week = np.divmod(np.arange(n_sites * n_weeks), n_weeks)
    counts = sequenced(rng, noise(rng, n_sites)[site] + noise(rng, len(site)))
    y = rng.normal(0, 2, n_sites)[site] + rng.normal(size=len(site))
    columns = {"y": y, "pond": np.char.add("p", site.astype(str)), "week": week}
    return Case(counts, columns, validation={"time": "week"})


def clusters(rng, n_units, size, target, spread=1.0):
    """Units that the settings do not mention, each with one value of the target."""
    unit = np.repeat(np.arange(n_units), size)
    counts = sequenced(rng, noise(rng, n_units)[unit] + noise(rng, len(unit), spread))
    return Case(counts, {"y": target[unit], "where": np.char.add("u", unit.astype(str))}, {})


def nested_in_target(rng):
    n_units = rng.integers(8, 15)
    return clusters(rng, n_units, rng.integers(5, 11), rng.normal(50, 10, n_units))


def one_cage_treated(rng):
    n_units = rng.integers(4, 9)
    return clusters(rng, n_units, rng.integers(6, 11), labelled(np.arange(n_units) == 0))


def replicates_in_ids(rng):
    n_units, size = rng.integers(30, 60), rng.integers(2, 4)
    case = clusters(rng, n_units, size, labelled(np.arange(n_units) % 2), 0.3)
    ids = [f"M{unit}-{copy}" for unit in range(n_units) for copy in "xyz"[:size]]
    return Case(case.counts, {"y": case.columns["y"]}, {}, ids=ids)


def listed_twice(rng):
    n_samples = rng.integers(30, 70)
    rows = rng.permutation(np.tile(np.arange(n_samples), 2))
    return Case(sequenced(rng, noise(rng, n_samples))[rows], {"y": labelled(rows % 2)}, {})


def groups_denied(rng):
    case = nested_in_target(rng)
    return Case(case.counts, case.columns)


def cases_recruited_later(rng):
    """Subjects come one after another, while the community drifts and the share of cases rises."""
    n_subjects = rng.integers(40, 80)
    days, subject = 7 * np.arange(n_subjects), np.repeat(np.arange(n_subjects), 2)
    changes = (drift(rng, days, N_TAXA, 0.95) + noise(rng, n_subjects, 0.5))[subject]
    is_case = drift(rng, days, 1, 0.8)[:, 0] + np.linspace(-1, 1, n_subjects)
    columns = {"y": labelled(is_case > np.median(is_case))[subject], "who": subject}
    counts = sequenced(rng, changes + noise(rng, len(subject), 0.5))
    return Case(counts, columns | {"day": dates(days[subject])}, {"group": "who", "time": "day"})


def time_denied(rng):
    case = series(rng, memory=(0.8, 0.95))
    return replace(case, settings={"group": "none", "time": "none"})


def lakes_denied(rng):
    return replace(series(rng, lakes=(3, 6)), settings={"group": "none", "time": "taken"})


def succession(rng):
    """The target is the day itself, in one series with replicates."""
    days, size = 7 * np.arange(rng.integers(12, 40)), rng.integers(2, 5)
    day = np.repeat(days, size)
    changes = np.repeat(drift(rng, days, N_TAXA, rng.uniform(0.3, 0.95)), size, axis=0)
    changes = 0.7 * changes + noise(rng, len(day), 0.7)
    settings = {"group": "none", "time": "date", "task": "regression"}
    return Case(sequenced(rng, changes), {"y": day, "date": dates(day)}, settings)


def sudden_shifts(rng):
    """The target changes class once, and the community jumps at a few other moments."""
    week = np.arange(rng.integers(40, 140))
    jumps = week[:, None] > rng.choice(week, 3)
    changes = jumps @ noise(rng, 3, 0.7) + noise(rng, len(week), 0.7)
    is_after = week > rng.uniform(0.25, 0.75) * len(week)
    columns = {"y": labelled(is_after), "week": week}
    return Case(sequenced(rng, changes), columns, {"group": "none", "time": "week"})


def two_tanks_in_each_pond(rng):
    """Each tank keeps a community of its own, and the sheet names only the pond."""
    n_ponds, n_weeks = rng.integers(3, 13), rng.integers(6, 11)
    tank, week = np.divmod(np.arange(2 * n_ponds * n_weeks), n_weeks)
    changes = noise(rng, n_ponds)[tank // 2] + noise(rng, 2 * n_ponds, 0.5)[tank]
    columns = {"y": labelled(tank % 2), "pond": tank // 2, "week": week}
    counts = sequenced(rng, changes + noise(rng, len(tank)))
    return Case(counts, columns, {"group": "pond", "time": "week"})


def growing_infants(rng):
    n_infants, n_visits = rng.integers(8, 20), rng.integers(6, 10)
    infant, days = np.repeat(np.arange(n_infants), n_visits), 14 * np.arange(n_visits)
    age = np.tile(days, n_infants)
    changes = np.vstack([drift(rng, days, N_TAXA, 0.9) for _ in range(n_infants)])
    effects = plant(rng, changes, age / age.std(), 0.7)
    columns = {
        "y": age,
        "who": infant,
        "day": dates(age + rng.integers(60, size=n_infants)[infant]),
    }
    settings = {"group": "who", "time": "day", "task": "regression"}
    return Case(sequenced(rng, changes), columns, settings, effects)


def adjusted(counts, y, covariate, effects=None):
    return Case(
        counts, {"y": y, "x": covariate}, {"group": "none", "covariates": ["x"]}, effects or {}
    )


def numbered_batches(rng, n_batches=(3, 16)):
    n_batches = rng.integers(*n_batches)
    batch = rng.integers(n_batches, size=rng.integers(120, 220))
    is_case = rng.random(len(batch)) < rng.uniform(0.1, 0.9, n_batches)[batch]
    changes = noise(rng, n_batches, rng.uniform(0.3, 0.9))[batch] + noise(rng, len(batch))
    return adjusted(sequenced(rng, changes), labelled(is_case), batch + 101)


def curved_covariate(rng):
    age = rng.integers(2, 900, rng.integers(80, 250))
    bent = [np.log(age), (age - 400) ** 2, np.tanh((age - 300) / 60)][rng.integers(3)]
    bent = (bent - bent.mean()) / bent.std()
    counts = sequenced(rng, noise(rng, len(age)) + bent[:, None] * noise(rng, 1, 0.7))
    return adjusted(counts, bent + rng.normal(0, 0.5, len(age)), age)


def interacting_covariates(rng):
    """Age matters in one sex alone, to the target and to the taxa."""
    age, is_male = rng.uniform(20, 80, size := rng.integers(120, 250)), rng.random(size) < 0.5
    driver = is_male * (age - 50) / 12
    counts = sequenced(rng, noise(rng, size) + driver[:, None] * noise(rng, 1, 0.6))
    columns = {
        "y": driver + rng.normal(0, 0.7, size),
        "age": age,
        "sex": np.where(is_male, "m", "f"),
    }
    return Case(counts, columns, {"group": "none", "covariates": ["age", "sex"]})


def modest_confounder(rng, effect=0.0):
    age = rng.normal(size=rng.integers(200, 450))
    y = rng.uniform(0.35, 0.6) * age + rng.normal(size=len(age))
    changes = noise(rng, len(age)) + age[:, None] * noise(rng, 1, 0.5)
    effects = plant(rng, changes, y / y.std(), effect)
    return adjusted(sequenced(rng, changes), y, 50 + 10 * age, effects)


def depth_in_proportions(rng, least=1, digits=15):
    is_case = np.arange(rng.integers(80, 160)) % 2
    depths = rng.lognormal(6.5, 0.45, len(is_case)) * rng.uniform(2, 6) ** is_case
    counts = sequenced(rng, noise(rng, len(is_case)), depths)
    counts[counts < least] = 0
    shares = (counts / counts.sum(axis=1)[:, None]).round(digits)
    return Case(shares, {"y": labelled(is_case)})


def rare_class(rng):
    is_case = np.arange(rng.integers(60, 200)) < rng.integers(6, 12)
    changes = noise(rng, len(is_case)) * rng.uniform(0.5, 3, N_TAXA)
    return Case(sequenced(rng, changes), {"y": labelled(rng.permutation(is_case))})


def bloom(rng, least=2, as_shares=False, strays=0.0):
    is_case = np.arange(rng.integers(60, 200)) % 2
    changes, rise = noise(rng, len(is_case)), rng.uniform(4, 6)
    changes[:, 0] = 0.5 * changes[:, 0] + rise * is_case
    counts = sequenced(rng, changes)
    counts[(counts < least) & (rng.random(counts.shape) >= strays)] = 0
    counts = counts / counts.sum(axis=1)[:, None] if as_shares else counts
    return Case(counts, {"y": labelled(is_case)}, effects={0: rise / np.log(2)})


def lower_in_one_class(rng):
    label = rng.choice(3, rng.integers(90, 180), p=rng.dirichlet([20, 20, 20]))
    changes = noise(rng, len(label))
    changes[np.ix_(label == 0, np.arange(8, 18))] -= 2
    effects = dict.fromkeys(range(8, 18), -2 / np.log(2))
    return Case(
        sequenced(rng, changes), {"y": np.array(["CD", "UC", "well"])[label]}, effects=effects
    )


def cohorts(rng, n_cohorts=(2, 2), effect=1.1, batches=0.0, spread=0.3):
    n_cohorts = rng.integers(n_cohorts[0], n_cohorts[1] + 1)
    cohort = rng.integers(n_cohorts, size=rng.integers(140, 240))
    is_case = rng.random(len(cohort)) < rng.uniform(0.35, 0.65, n_cohorts)[cohort]
    changes = noise(rng, len(cohort)) + noise(rng, n_cohorts, spread)[cohort]
    changes += noise(rng, 2 * n_cohorts, batches)[2 * cohort + is_case]
    effects = plant(rng, changes, is_case, effect)
    columns = {"y": labelled(is_case), "centre": cohort, "age": rng.normal(55 + 6 * is_case, 10)}
    settings = {"group": "centre", "covariates": ["age"]}
    case = Case(sequenced(rng, changes), columns, settings, effects)
    case.validation = {"folds": "leave_one_group_out"}
    if effect:
        others, changes = np.arange(N_FRESH) % 2, noise(rng, N_FRESH, np.hypot(1, spread))
        case.fresh = fresh_samples(rng, changes, others, effects), others
    return case


def mistyped_target(rng):
    y = rng.normal(7, 1, rng.integers(60, 140))
    y[rng.integers(len(y))] = 9999
    return Case(sequenced(rng, noise(rng, len(y))), {"y": y})


WITHOUT_SIGNAL = {
    "one time series": partial(series, declared=False),
    "series in lakes": partial(series, lakes=(3, 8), declared=False),
    "series of classes, uneven dates": partial(series, uneven=True, classes=True),
    "series with replicates": partial(series, replicates=3),
    "series with trends": partial(series, lakes=(1, 3), trend=1.5),
    "series with seasons": partial(series, lakes=(1, 3), season=2.0, memory=(0.1, 0.8)),
    "lakes that drift together": partial(series, lakes=(4, 14), shared=1.5, uneven=True),
    "future of drifting sites": partial(series, lakes=(3, 5), forward=True),
    **{
        design.__name__.replace("_", " "): design
        for design in (
            *(future_of_sites, cases_recruited_later, nested_in_target, groups_denied),
            *(one_cage_treated, replicates_in_ids, listed_twice, numbered_batches),
            *(curved_covariate, modest_confounder, depth_in_proportions, mistyped_target),
            *(
                time_denied,
                sudden_shifts,
                two_tanks_in_each_pond,
                interacting_covariates,
                rare_class,
            ),
        )
    },
    "cohorts without effect": partial(cohorts, n_cohorts=(2, 5), effect=0),
    "cohorts with a batch for each class": partial(
        cohorts, n_cohorts=(2, 5), effect=0, batches=0.25
    ),
    "days of an aimless series": succession,
    "lakes denied": lakes_denied,
    "random walks": partial(series, lakes=(1, 2), memory=(0.97, 0.999)),
    "many small batches": partial(numbered_batches, n_batches=(25, 50)),
    "depth in rounded proportions": partial(depth_in_proportions, least=2, digits=4),
}
WITH_SIGNAL = {
    "bloom, no singletons": bloom,
    "bloom, no counts under 10": partial(bloom, least=10, strays=0.01),
    "bloom, as proportions": partial(bloom, least=10, as_shares=True),
    "lower in one class": lower_in_one_class,
    "two cohorts": cohorts,
    "weak effect in unlike cohorts": partial(cohorts, n_cohorts=(2, 4), effect=0.6, spread=0.7),
    "effect beside a confounder": partial(modest_confounder, effect=0.4),
    "real effect in lakes": partial(series, lakes=(3, 8), effect=0.9, declared=False),
    "real effect in one series": partial(series, effect=0.9),
    "real effect, weak memory": partial(series, effect=0.5, memory=(0.0, 0.3)),
    "growing infants": growing_infants,
}
