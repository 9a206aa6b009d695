"""The Kedro shell around the steps of a study."""
