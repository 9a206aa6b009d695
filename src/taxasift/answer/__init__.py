"""From a finished grid to an answer: which workflow, how well, which taxa, and a model to use."""

from taxasift.answer.final_model import FinalModel, load_model

__all__ = ["FinalModel", "load_model"]
