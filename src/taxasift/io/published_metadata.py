"""The metadata that published datasets need worked out before it can be joined."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from taxasift.io.community import RawTable, Remarks
from taxasift.io.metadata import MetadataSheet

Tidied = tuple[RawTable, MetadataSheet]


def _atlantic_stations(table: RawTable, sheet: MetadataSheet, remarks: Remarks) -> Tidied:
    stations = [name.partition("_")[0] for name in sheet.frame.iloc[:, 0]]
    return table, replace(sheet, frame=sheet.frame.assign(station=stations))


def _bog_layers(table: RawTable, sheet: MetadataSheet, remarks: Remarks) -> Tidied:
    """Average each depth profile over the two layers that were sequenced.

    A name such as TBE07JUN05 is the lake, the layer (epilimnion or hypolimnion) and the date.
    """
    profiles = sheet.frame[sheet.frame["Sample_Name"].str[2] == "E"]
    lake, date = profiles["Sample_Name"].str[:2], profiles["Sample_Name"].str[3:10]
    upper_depth = np.where(lake.isin(["CB", "FB"]), 1, 2)
    layer = np.where(pd.to_numeric(profiles["Depth"]) <= upper_depth, "E", "H")
    readings = pd.to_numeric(profiles["Temperature"]).groupby(lake + layer + date)
    means = readings.mean()[readings.count() == readings.size()]

    ids = table.samples.index
    first_replicates = ids.str.removesuffix(".R1")
    ids = ids.where(
        ~first_replicates.isin(means.index) | first_replicates.isin(ids), first_replicates
    )
    means = means[means.index.isin(ids)]
    dates = pd.to_datetime(means.index.str[3:], format="%d%b%y")
    columns = {
        "sample": means.index,
        "Temperature": means.round(10).to_numpy(),
        "layer": means.index.str[2],
        "lake": means.index.str[:2],
        "year": dates.year,
        "date": dates.strftime("%Y-%m-%d"),
    }
    remarks.notes.append(
        "Temperature is the mean of a layer's depth profile. Later replicates and samples "
        "without a complete profile have no metadata."
    )
    tidy = pd.DataFrame(columns).astype(str).astype(object)
    return replace(table, samples=table.samples.set_axis(ids)), replace(sheet, frame=tidy)


TIDYING: dict[str, Callable[[RawTable, MetadataSheet, Remarks], Tidied]] = {
    "atl_ocean_transect": _atlantic_stations,
    "bog_lakes": _bog_layers,
}
