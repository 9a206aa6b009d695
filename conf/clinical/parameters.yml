# The study of Pödör and Hekfusz (2024): six selectors at twenty sizes and their ensembles, before
# a random forest, on both cohorts. Run it with `kedro run --env clinical`.

validation: {folds: 10, repeats: 1, seed: 0, metric: f1, operating_point: model}
report: {title: The clinical study}

grid:
  transforms: [relative]
  selectors:
    - none
    - forest_importance
    - chi2
    - mutual_info_knn
    - mrmr
    - fcbf
    - multisurf
    - union
    - consensus_2
    - consensus_3
    - weighted_vote
  sizes: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160, 170, 180, 190, 200]
  models: [random_forest]
  # Also run the paper's protocol, which ranks taxa on all samples before splitting, on true and on
  # shuffled labels. Those scores are marked as optimistic and never reach the recommendation.
  select_then_split: true

methods:
  selectors:
    union: &of_the_six
      members: [forest_importance, chi2, mutual_info_knn, mrmr, fcbf, multisurf]
    consensus_2: *of_the_six
    consensus_3: *of_the_six
    weighted_vote: *of_the_six

datasets:
  hill_burns_pd:
    group: none
    targets:
      parkinsons: {column: case_control, task: classification, positive: Case}
  zeller_crc_16s:
    group: none
    targets:
      colorectal_cancer: {column: DiseaseState, task: classification, positive: CRC}
