"""A whole study: its steps in order, and one call that runs them."""
