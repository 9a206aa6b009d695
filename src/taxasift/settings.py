"""Kedro's settings for this project."""

import os
import warnings

from taxasift.project.context import StudyContext
from taxasift.project.hooks import StudyHooks
from taxasift.project.loader import StudyLoader
from taxasift.project.session import StudySession

os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)

HOOKS = (StudyHooks(),)
CONTEXT_CLASS = StudyContext
SESSION_CLASS = StudySession
CONFIG_LOADER_CLASS = StudyLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    # Otherwise `--params a.b=7` would delete the rest of `a`.
    "merge_strategy": {"parameters": "soft"},
}

warnings.filterwarnings("ignore", message=".*register_new_resolver.*")
warnings.filterwarnings("ignore", message=r".*contains? '\.' characters.*")
# Iteration limits are part of a method's settings, and its held-out score shows their effect.
warnings.filterwarnings("ignore", module=r"sklearn\.")
