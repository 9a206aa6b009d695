"""Settings resolved into what will run: recipes of methods, and the workflows of each pair."""
