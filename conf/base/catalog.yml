# Dataset factories for every dataset and target in the parameters. A study needs no edit here.

"{dataset}.community":
  type: taxasift.datasets.CommunityDataset
  filepath: data/02_intermediate/{dataset}/community
  holds: taxasift.io.Community
  shows: metadata
  metadata: {kedro-viz: {layer: raw}}

"{dataset}.checksums":
  type: taxasift.datasets.ChecksumsDataset
  metadata: {kedro-viz: {layer: raw}}

new_table:
  type: taxasift.datasets.NewTableDataset
  metadata: {kedro-viz: {layer: raw}}

cells:
  type: taxasift.datasets.CellsDataset
  filepath: data/cells

"{dataset}.{target}.curated":
  type: taxasift.datasets.StageDataset
  filepath: data/03_primary/{dataset}/{target}/curated
  holds: taxasift.data.pair.Pair
  shows: describe
  metadata: {kedro-viz: {layer: curated}}

"{dataset}.{target}.ledger":
  type: taxasift.datasets.StageDataset
  filepath: data/03_primary/{dataset}/{target}/ledger
  holds: taxasift.curation.Ledger
  shows: entries
  metadata: {kedro-viz: {layer: curated}}

"{dataset}.{target}.diagnostics":
  type: taxasift.datasets.StageDataset
  filepath: data/03_primary/{dataset}/{target}/diagnostics
  holds: taxasift.curation.Diagnostics
  shows: samples
  metadata: {kedro-viz: {layer: curated}}

"{dataset}.{target}.splits":
  type: taxasift.datasets.StageDataset
  filepath: data/03_primary/{dataset}/{target}/splits
  holds: taxasift.grid.splits.Splits
  shows: describe
  metadata: {kedro-viz: {layer: splits}}

"{dataset}.{target}.selections":
  type: taxasift.datasets.StageDataset
  filepath: data/04_feature/{dataset}/{target}/selections
  holds: taxasift.grid.selections.Selections
  shows: features
  metadata: {kedro-viz: {layer: selections}}

"{dataset}.{target}.trials":
  type: taxasift.datasets.StageDataset
  filepath: data/07_model_output/{dataset}/{target}/trials
  holds: taxasift.grid.trials.Trials
  shows: scores
  metadata: {kedro-viz: {layer: trials}}

"{dataset}.{target}.optimism":
  type: taxasift.datasets.StageDataset
  filepath: data/07_model_output/{dataset}/{target}/optimism
  holds: taxasift.grid.optimism.Optimism
  shows: scores
  metadata: {kedro-viz: {layer: trials}}

"{dataset}.{target}.answer":
  type: taxasift.datasets.StageDataset
  filepath: data/07_model_output/{dataset}/{target}/answer
  holds: taxasift.answer.concluding.Answer
  shows: leaderboard
  metadata: {kedro-viz: {layer: answers}}

"{dataset}.{target}.model":
  type: taxasift.datasets.StageDataset
  filepath: data/06_models/{dataset}/{target}/model
  holds: taxasift.answer.final_model.FinalModel
  shows: describe
  metadata: {kedro-viz: {layer: answers}}

"{dataset}.{target}.new_samples":
  type: taxasift.datasets.StageDataset
  filepath: data/07_model_output/{dataset}/{target}/new_samples
  holds: taxasift.answer.new_samples.NewSamples
  shows: predictions
  metadata: {kedro-viz: {layer: reporting}}

"{dataset}.{target}.results":
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: reporting}}

"{dataset}.{target}.figures":
  type: taxasift.datasets.FiguresDataset
  filepath: data/07_model_output/{dataset}/{target}/figures
  holds: taxasift.report.Figures
  shows: heat_map
  metadata: {kedro-viz: {layer: reporting}}

comparison:
  type: taxasift.datasets.FiguresDataset
  filepath: data/07_model_output/all.pairs/comparison
  holds: taxasift.report.Figures
  metadata: {kedro-viz: {layer: reporting}}

report:
  type: taxasift.datasets.FilesDataset
  filepath: data/08_reporting
  listing: .report.json
  metadata: {kedro-viz: {layer: reporting}}

predicted:
  type: taxasift.datasets.FilesDataset
  filepath: data/08_reporting
  listing: .predicted.json
  metadata: {kedro-viz: {layer: reporting}}
