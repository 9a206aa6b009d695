"""The real datasets of published_studies.yml, read and curated once per process."""

from functools import cache
from pathlib import Path

import yaml

from taxasift.curation import curate
from taxasift.io import read_community
from taxasift.spec.sources import Sources
from taxasift.spec.targets import Curation, SampleRules
from tests.real_data import DATA

STUDIES = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text("utf-8"))["datasets"]


def _settings(dataset, section):
    return {key: value for key, value in STUDIES[dataset].items() if key in section.model_fields}


def sources_of(dataset):
    settings = _settings(dataset, Sources)
    return Sources(**settings) if "counts" in settings else Sources(published=dataset, **settings)


@cache
def load_community(dataset):
    return read_community(sources_of(dataset), DATA)


def rules_of(dataset, target):
    return _settings(dataset, SampleRules) | STUDIES[dataset]["targets"][target]


@cache
def load_pair(dataset, target):
    settings, community = rules_of(dataset, target), load_community(dataset)
    return curate(community, Curation(dataset=dataset, name=target, target=settings))[0]
