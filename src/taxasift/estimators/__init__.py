"""What transforms, selectors and models share as scikit-learn estimators."""
