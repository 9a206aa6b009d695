"""The fold x transform x selector x model grid, computed as cached cells."""
