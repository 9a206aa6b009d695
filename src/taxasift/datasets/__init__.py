"""Kedro dataset classes."""

from taxasift.datasets.cells import CellsDataset
from taxasift.datasets.files import FilesDataset
from taxasift.datasets.sources import ChecksumsDataset, CommunityDataset, NewTableDataset, Source
from taxasift.datasets.stage import FiguresDataset, Origin, StageDataset

__all__ = [
    "CellsDataset",
    "ChecksumsDataset",
    "CommunityDataset",
    "FiguresDataset",
    "FilesDataset",
    "NewTableDataset",
    "Origin",
    "Source",
    "StageDataset",
]
