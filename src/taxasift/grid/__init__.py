"""Every workflow in every split: selecting taxa, fitting models, predicting held-out samples."""
