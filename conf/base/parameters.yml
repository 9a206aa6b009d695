# The defaults. Describe your study in conf/local/parameters.yml, which is merged over this file.
# With no dataset, `kedro run` runs a simulated demo.
datasets: {}

validation:
  folds: 5
  repeats: 1
  seed: 0

grid:
  transforms: [relative]
  selectors: [none, variance, f_test, mutual_info, mrmr, rfe]
  models: [random_forest, gradient_boosting, lasso, svm, blend]
