"""Studies that hide a dependence in awkward ways, and independent ones that only look suspect."""

import re
import zlib
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import yaml

from taxasift.errors import InputError
from tests.inference.designs import (
    Case,
    dates,
    drift,
    labelled,
    noise,
    plant,
    sequenced,
    series,
)


def units(rng, sizes, *, spread=0.7, effect=0.0, numeric=False, label=None, name=None):
    """Units with one value of the target each, which a column, the IDs or nothing shows."""
    unit = np.repeat(np.arange(len(sizes)), sizes)
    place = np.concatenate([np.arange(size) for size in sizes])
    values = rng.normal(size=len(sizes)) if numeric else np.arange(len(sizes)) % 2
    changes = noise(rng, len(sizes), spread)[unit] + noise(rng, len(unit), 0.7)
    effects = plant(rng, changes, values[unit], effect)
    columns = {"y": values[unit] if numeric else labelled(values[unit])}
    if label:
        columns["x7"] = [label(each) for each in unit]
    ids = [f"S{i:04}" for i in rng.permutation(len(unit))]
    if name:
        ids = [name(*each) for each in zip(unit, place, rng.permutation(len(unit)), strict=True)]
    return Case(sequenced(rng, changes), columns, {}, effects, ids=ids)


def subjects(rng, sizes=(2, 5), **settings):
    return units(rng, np.full(rng.integers(20, 50), rng.integers(*sizes)), **settings)


def unequal_sites(rng):
    sizes = 1 + rng.geometric(1 / 8, rng.integers(10, 20))
    return units(rng, sizes, numeric=True, label="site {}".format)


def households(rng):
    return units(rng, rng.integers(1, 6, rng.integers(40, 80)), spread=0.35, label="H{}".format)


def some_replicated(rng):
    sizes = 1 + (rng.random(rng.integers(60, 100)) < 0.3)
    return units(rng, sizes, spread=1.5, name=lambda unit, place, _: f"P{unit}{'_rep' * place}")


def cages(rng, n_cages, n_treated):
    cage = np.repeat(np.arange(n_cages), rng.integers(5, 13))
    counts = sequenced(rng, noise(rng, n_cages)[cage] + noise(rng, len(cage)))
    return Case(counts, {"y": labelled(cage < n_treated), "x7": cage + 11}, {})


def sites_of_pairs(rng):
    """Many columns that each tie two samples must not crowd out the one that ties a site."""
    site, pair = np.repeat(np.arange(14), 40), np.repeat(np.arange(280), 2)
    changes = noise(rng, 14, 0.5)[site] + noise(rng, 280, 0.7)[pair] + noise(rng, 560, 0.7)
    columns = {f"reading {k}": rng.integers(3000, size=280)[pair] / 7 for k in range(30)}
    return Case(sequenced(rng, changes), columns | {"y": rng.normal(size=14)[site], "x7": site}, {})


def people_in_two_studies(rng):
    n_own, n_shared = rng.integers(30, 60), rng.integers(30, 60)
    person = np.r_[np.arange(n_own + n_shared), n_own + np.arange(n_own + n_shared)]
    study = np.repeat([0, 1], n_own + n_shared)
    changes = noise(rng, len(person))[person] + noise(rng, 2, 0.5)[study]
    columns = {"y": labelled(person % 2), "study": study, "x7": person}
    counts = sequenced(rng, changes + noise(rng, len(person), 0.5))
    return Case(counts, columns, {"group": "study"}, validation={"folds": "leave_one_group_out"})


def replicates_inside_groups(rng, n_groups, effect=0.0):
    """The site is declared, but each specimen in it was sequenced several times."""
    n_groups, size = rng.integers(*n_groups), rng.integers(2, 5)
    specimen = np.repeat(np.arange(rng.integers(50, 80)), size)
    site, is_case = specimen % n_groups, rng.integers(2, size=80)[specimen]
    changes = noise(rng, 80)[specimen] + noise(rng, n_groups, 0.5)[site]
    effects = plant(rng, changes, is_case, effect)
    counts = sequenced(rng, changes + noise(rng, len(site), 0.5))
    columns = {"y": labelled(is_case), "site": site, "x7": specimen}
    validation = {"folds": min(n_groups, 5)}
    return Case(counts, columns, {"group": "site"}, effects, validation)


def mice_in_cages(rng):
    """The mouse is declared, but the cage is what was treated."""
    case = units(rng, np.full(rng.integers(8, 16), 12), label="c{}".format)
    columns = case.columns | {"mouse": np.arange(len(case.counts)) // 3}
    return replace(case, columns=columns, settings={"group": "mouse"})


def respelt_series(rng, spell, **settings):
    case = series(rng, declared=False, memory=(0.8, 0.95), **settings)
    columns = case.columns | {"taken": spell(pd.DatetimeIndex(case.columns["taken"]))}
    ids = [f"S{i:04}" for i in rng.permutation(len(case.counts))]
    return replace(case, columns=columns, ids=ids, settings={})


def day_numbers(days):
    return (days - days.min()).days.to_numpy()


def series_in_ids(rng, name):
    days = 7 * np.arange(rng.integers(60, 120))
    values = drift(rng, days, 121, 0.9)
    ids = [name(*each) for each in enumerate(dates(days))]
    return Case(sequenced(rng, values[:, 1:]), {"y": values[:, 0]}, {}, ids=ids)


def monthly(rng):
    """The first of each month, which reads as a date with the day or with the month first."""
    values = drift(rng, 7 * np.arange(rng.integers(50, 100)), 121, 0.9)
    months = pd.date_range("2011-01-01", periods=len(values), freq="MS").strftime("%d/%m/%Y")
    ids = [f"S{i:04}" for i in rng.permutation(len(values))]
    return Case(sequenced(rng, values[:, 1:]), {"y": values[:, 0], "x7": months}, {}, ids=ids)


def lakes_in_ids(rng):
    case = series(rng, lakes=(4, 8), memory=(0.8, 0.95), declared=False)
    lakes, weeks = case.columns["lake"], pd.factorize(case.columns["taken"])[0]
    ids = [f"{lake}_w{week}" for lake, week in zip(lakes, weeks, strict=True)]
    return replace(case, columns={"y": case.columns["y"], "lake": lakes}, ids=ids)


def written(layout):
    return lambda days: days.strftime(layout).to_numpy()


DEPENDENT = {
    "subject inside the ID": partial(subjects, name="run{2}_P{0}_gut{1}".format),
    "subject without separators": partial(subjects, name="V{1}P{0:03}R{2}".format),
    "subject after a date": partial(subjects, name="2021-03-1{1}.{0}".format),
    "numeric subject codes": partial(subjects, label=lambda unit: 1000 + 7 * unit),
    "subjects, numeric target": partial(subjects, numeric=True, label="p{}".format),
    "subjects with a true effect": partial(subjects, effect=0.8, label="p{}".format),
    "subjects with a strong effect": partial(subjects, effect=2.5, label="p{}".format),
    "near-copies without a name": partial(subjects, spread=2.0),
    "subjects without a name": partial(subjects, spread=0.7),
    "replicates of some samples": some_replicated,
    "households": households,
    "sites of unequal size": unequal_sites,
    "sites behind many readings": sites_of_pairs,
    "two cages": partial(cages, n_cages=2, n_treated=1),
    "one of three cages treated": partial(cages, n_cages=3, n_treated=1),
    "two of four cages treated": partial(cages, n_cages=4, n_treated=2),
    "three of six cages treated": partial(cages, n_cages=6, n_treated=3),
    "six cages and a strong effect": lambda rng: units(
        rng, np.full(6, rng.integers(6, 12)), effect=2.5, label="c{}".format
    ),
    "people in two studies": people_in_two_studies,
    "replicates inside a few groups": partial(replicates_inside_groups, n_groups=(2, 6)),
    "replicates inside many groups": partial(replicates_inside_groups, n_groups=(6, 16)),
    "replicates inside groups, true effect": partial(
        replicates_inside_groups, n_groups=(2, 10), effect=1.5
    ),
    "cages above declared mice": mice_in_cages,
    "series, 31.01.2024": partial(respelt_series, spell=written("%d.%m.%Y"), uneven=True),
    "series, Jan 31, 2024": partial(respelt_series, spell=written("%b %d, %Y")),
    "series, 01/02/2024": monthly,
    "series, day numbers": partial(respelt_series, spell=day_numbers, uneven=True),
    "series, decimal years": partial(
        respelt_series, spell=lambda days: 2021 + day_numbers(days) / 365.25, uneven=True
    ),
    "series, 2024-W05": partial(respelt_series, spell=written("%G-W%V")),
    "series in undeclared lakes": partial(respelt_series, spell=day_numbers, lakes=(2, 6)),
    "series of lakes, weeks in the IDs": lakes_in_ids,
    "series, numbered IDs": partial(series_in_ids, name="T{0}".format),
    "series, dates in the IDs": partial(series_in_ids, name="pond_{1}".format),
}


def independent(rng, effect=0.0, n_columns=40, sizes=(30, 300)):
    """A sheet of irrelevant codes, dates and readings, with serial IDs in the target's order."""
    n_samples, is_numeric = rng.integers(*sizes), rng.random() < 0.4
    driver = np.sort(rng.normal(size=n_samples) if is_numeric else rng.permutation(n_samples) % 2)
    changes = noise(rng, n_samples)
    effects = plant(rng, changes, driver, effect)
    columns = {"y": driver if is_numeric else labelled(driver)}
    for k in range(n_columns):
        codes = rng.integers(int(n_samples ** rng.uniform(0.25, 1.1)), size=n_samples)
        columns[f"x{k}"] = [codes, dates(codes), codes / 7, np.char.add("k", codes.astype(str))][
            k % 4
        ]
    columns |= {"serial": np.arange(n_samples), "entered": dates(np.arange(n_samples) // 2)}
    return Case(sequenced(rng, changes), columns, {}, effects)


def relabelled(rng, effect):
    """The target stands again in two columns and in the IDs, and its cases have subtypes."""
    is_case = np.arange(rng.integers(30, 200)) % 2
    changes = noise(rng, len(is_case))
    stage = is_case * rng.integers(1, 4, len(is_case))
    effects = plant(rng, changes, is_case * (0.6 + 0.2 * stage), effect)
    ids = [f"{'case' if sick else 'control'}_{i // 2 + 1}" for i, sick in enumerate(is_case)]
    columns = {"y": labelled(is_case), "x1": is_case, "x2": np.where(is_case, "CD", "H")}
    return Case(sequenced(rng, changes), columns | {"stage": stage}, {}, effects, ids=ids)


def with_traits(rng, effect):
    """Batch, sex and age shape the communities, and have nothing to do with the target."""
    case = independent(rng, n_columns=8, sizes=(60, 300))
    n_samples = len(case.counts)
    batch, sex = rng.integers(rng.integers(3, 15), size=n_samples), rng.integers(2, size=n_samples)
    age, is_case = rng.integers(20, 80, n_samples), rng.permutation(n_samples) % 2
    changes = noise(rng, n_samples) + noise(rng, 15, 0.6)[batch] + noise(rng, 2, 0.3)[sex]
    changes += (age[:, None] - 50) / 17 * noise(rng, 1, 0.4)
    effects = plant(rng, changes, is_case, effect)
    columns = case.columns | {"y": labelled(is_case), "batch": batch, "sex": sex, "age": age}
    return Case(sequenced(rng, changes), columns, {}, effects)


def with_consequences(rng):
    """A strong gradient, with columns that are cut from it, follow it or count the taxa."""
    y = rng.normal(size=rng.integers(60, 300))
    changes = np.outer(y, noise(rng, 1, 0.8)) + np.outer(y**2, noise(rng, 1, 0.2))
    counts = sequenced(rng, changes + noise(rng, len(y)))
    columns = {"y": y.round(1), "band": np.digitize(y, [-1, 0, 1]), "taxa": (counts > 0).sum(1)}
    return Case(counts, columns | {"score": (10 * y + rng.normal(0, 4, len(y))).astype(int)}, {})


def turnover(rng):
    """Each taxon has its niche on a gradient, along which the samples are numbered."""
    y = np.sort(rng.uniform(0, 10, rng.integers(50, 200)))
    changes = 3 * np.exp(-(((y[:, None] - rng.uniform(0, 10, 120)) / rng.uniform(0.7, 3)) ** 2))
    columns = {"y": y, "feet": (33 * y).astype(int), "again": y + rng.normal(0, 1, len(y))}
    return Case(sequenced(rng, changes + noise(rng, len(y), 0.7)), columns, {})


def doses(rng):
    dose = np.repeat([0, 1, 3, 10, 30, 100][: rng.integers(4, 7)], rng.integers(8, 25))
    changes = noise(rng, len(dose))
    effects = plant(rng, changes, np.log1p(dose), 0.6)
    columns = {"y": dose, "arm": np.char.add("arm", dose.astype(str))}
    return Case(sequenced(rng, changes), columns, {"task": "regression"}, effects)


INDEPENDENT = {
    "40 idle columns": independent,
    "40 idle columns, true effect": partial(independent, effect=1.0),
    "40 idle columns, strong effect": partial(independent, effect=2.5),
    "40 idle columns, under 30 samples": partial(independent, effect=1.0, sizes=(12, 30)),
    "relabelled target": partial(relabelled, effect=0.0),
    "relabelled target, true effect": partial(relabelled, effect=1.0),
    "relabelled target, strong effect": partial(relabelled, effect=2.5),
    "batches and traits": partial(with_traits, effect=0.0),
    "batches and traits, true effect": partial(with_traits, effect=1.0),
    "columns that follow the target": with_consequences,
    "niches on a gradient": turnover,
    "doses": doses,
}


def drawn(name, seed):
    rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
    return (DEPENDENT | INDEPENDENT)[name](rng)


def offered(message):
    """The first line of YAML that a message offers."""
    return yaml.safe_load(re.search("`(.*?)`", message)[1])


def response(case):
    """Whether curation stops, or else changes the design that was declared."""
    try:
        design = case.curated()[0].design
    except InputError as error:
        return "stops", str(error)
    found = {"group": design.groups, "time": design.times}
    is_new = any(value is not None and key not in case.settings for key, value in found.items())
    return "acts" if is_new or design.suspected is not None else "nothing", ""
