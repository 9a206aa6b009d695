"""The glue between Kedro and the science: configuration, lineage, hooks and the session."""
