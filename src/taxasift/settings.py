"""Kedro's settings for this project. Kedro fixes this module's name."""

import logging
import os
import warnings
from pathlib import Path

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

# Kedro finds conf/logging.yml only from the top of a workspace.
if "KEDRO_LOGGING_CONFIG" not in os.environ and not Path("conf/logging.yml").exists():
    logging.getLogger("kedro").setLevel(logging.CRITICAL)

warnings.filterwarnings("ignore", message=".*register_new_resolver.*")
warnings.filterwarnings("ignore", message=r".*contains? '\.' characters.*")
