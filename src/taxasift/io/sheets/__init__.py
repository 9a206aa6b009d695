"""Finding the header, the IDs and the counts in a sheet of cells."""
