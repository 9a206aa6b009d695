# Settings for every environment of this workspace. Describe your study in
# conf/local/parameters.yml, which is merged over this file. What neither sets has its default.
# With no dataset, `kedro run` runs a simulated demo.
datasets: {}
