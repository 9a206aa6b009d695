"""The search for dependence between samples that the settings do not declare."""

from taxasift.curation.dependence.deciding import checked_design

__all__ = ["checked_design"]
