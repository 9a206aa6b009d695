# The study of Zschaubitz et al.: their grid and settings, on the five of their datasets that are
# public in a usable form. Run it with `kedro run --env environmental`.
#
# It follows the paper in splitting samples at random (`group: none`, `time: none`), although every
# dataset here revisits its sites. The scores therefore describe new samples from known sites.

validation: {holdout: 0.2, repeats: 1, seed: 0, metric: f1, operating_point: model}
report: {title: The environmental study, rank_test: rank_sum}

grid:
  transforms: [counts, relative]
  selectors:
    [none, variance, pearson, spearman, f_test, chi2, mutual_info_knn, indval, fcbf, from_model, rfe]

methods:
  selectors:
    variance: {threshold: {counts: 0.8, proportions: 0.001}}
  # scikit-learn's defaults, untuned and unscaled, apart from the two settings in the paper.
  models:
    random_forest: {classification: {max_depth: 5}}
    lasso: {alpha: 1.0, standardise: false}
    linear: {alpha: 0.0, standardise: false}
    svm:
      standardise: false
      regression: {C: 1.0}
      classification: {C: 0.025, class_weight: null}
    mlp: {use: sklearn.neural_network.MLPClassifier}

datasets:
  atl_ocean_transect:
    group: none
    time: none
    targets:
      depth:
        column: Depth
        <<: &regression
          task: regression
          grid: {models: [random_forest, gradient_boosting, adaboost, lasso, linear, svm]}
      depth_class:
        column: Depth
        <<: &classification
          task: classification
          grid: {models: [random_forest, gradient_boosting, adaboost, naive_bayes, mlp, svm]}
  bog_lakes:
    group: none
    time: none
    targets:
      temperature: {column: Temperature, <<: *regression}
      layer: {column: layer, <<: *classification}
  boso_fish:
    group: none
    time: none
    targets:
      temperature: {column: water_temp, <<: *regression}
      salinity: {column: salinity, <<: *regression}
      site: {column: site_name, <<: *classification}
  ports:
    group: none
    time: none
    targets:
      salinity: {column: salinity, <<: *regression}
  tara_oceans:
    group: none
    time: none
    targets:
      depth: {column: "Sampling depth [m]", <<: *regression}
      biome: {column: Marine pelagic biomes (Longhurst 2007), <<: *classification}

  # The other nine rows of the paper's Table 1. Its Table S1 links to each source. Obtain the count
  # table and the sample metadata, save them under data/01_raw, put in the metadata's own column
  # names, and uncomment. The sizes are the paper's, as samples x features.
  #
  # australia:  # coastal water, 16S V1-V3 and 18S V4 zOTUs, 2,620 x 16,383
  #   counts: data/01_raw/australia/counts.tsv
  #   metadata: data/01_raw/australia/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     phosphate: {column: phosphate, <<: *regression}
  # bedford_basin_V4V5:  # Bedford Basin water, 16S V4-V5 deblur ASVs, 753 x 490
  #   counts: data/01_raw/bedford_basin_V4V5/counts.tsv
  #   metadata: data/01_raw/bedford_basin_V4V5/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     pressure: {column: pressure, <<: *regression}
  #     year: {column: year, <<: *classification}
  # bedford_basin_V6V8:  # Bedford Basin water, 16S V6-V8 deblur ASVs, 693 x 378
  #   counts: data/01_raw/bedford_basin_V6V8/counts.tsv
  #   metadata: data/01_raw/bedford_basin_V6V8/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     pressure: {column: pressure, <<: *regression}
  #     year: {column: year, <<: *classification}
  # eu_lakes_allfeatures:  # European lakes with full chemistry, 16S V2-V3 swarm OTUs, 86 x 315,733
  #   counts: data/01_raw/eu_lakes/counts.tsv
  #   metadata: data/01_raw/eu_lakes/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     magnesium: {column: Mg, <<: *regression}
  # eu_lakes_allsamples:  # the same files, 232 x 315,733
  #   counts: data/01_raw/eu_lakes/counts.tsv
  #   metadata: data/01_raw/eu_lakes/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     ph: {column: pH, <<: *regression}
  # nz_springs:  # New Zealand's geothermal springs, 16S V4 USEARCH OTUs, 923 x 32,659
  #   counts: data/01_raw/nz_springs/counts.tsv
  #   metadata: data/01_raw/nz_springs/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     turbidity: {column: turbidity, <<: *regression}
  # subseafloor_arc:  # global subseafloor sediment, archaeal 16S USEARCH OTUs, 299 x 7,926
  #   counts: data/01_raw/subseafloor/archaea.tsv
  #   metadata: data/01_raw/subseafloor/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     water_depth: {column: water depth, <<: *regression}
  #     aerobicity: {column: aerobicity, <<: *classification}
  # subseafloor_bac:  # the same samples, bacterial 16S USEARCH OTUs, 299 x 35,642
  #   counts: data/01_raw/subseafloor/bacteria.tsv
  #   metadata: data/01_raw/subseafloor/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     sediment_depth: {column: sediment depth, <<: *regression}
  #     aerobicity: {column: aerobicity, <<: *classification}
  # wastewater_treatment:  # sludge from 269 plants, 16S V4 UPARSE OTUs, 687 x 66,743
  #   counts: data/01_raw/wastewater_treatment/counts.tsv
  #   metadata: data/01_raw/wastewater_treatment/metadata.tsv
  #   group: none
  #   time: none
  #   targets:
  #     temperature: {column: average temperature, <<: *regression}
  #     continent: {column: Continent, <<: *classification}
