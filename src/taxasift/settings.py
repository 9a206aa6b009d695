"""Kedro's settings for this project. Kedro fixes this module's name."""

import os
import warnings

from taxasift.project.context import StudyContext
from taxasift.project.hooks import StudyHooks
from taxasift.project.loader import StudyLoader

os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)

HOOKS = (StudyHooks(),)
CONTEXT_CLASS = StudyContext
CONFIG_LOADER_CLASS = StudyLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    # Otherwise `--params a.b=7` would delete the rest of `a`.
    "merge_strategy": {"parameters": "soft"},
}

warnings.filterwarnings("ignore", message=".*register_new_resolver.*")
warnings.filterwarnings("ignore", message=r".*contains? '\.' characters.*")
