"""Making, locking and tidying a workspace."""
