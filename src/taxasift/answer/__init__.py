"""From a finished grid to an answer: which workflow, how well, which taxa, and a model to use."""
