# Every dataset that the tests and benchmarks use. Paths start at TAXASIFT_DATA.
datasets:
  atl_ocean_transect:
    group: station
    targets:
      depth: {column: Depth, task: regression}
      depth_class: {column: Depth, task: classification}
  bog_lakes:
    group: lake
    targets:
      temperature: {column: Temperature, task: regression}
      layer: {column: layer, task: classification}
  boso_fish:
    group: site_code
    targets:
      temperature: {column: water_temp, task: regression}
      salinity: {column: salinity, task: regression}
      site: {column: site_name, task: classification, group: none}
  tara_oceans:
    group: "Station identifier [TARA_station#]"
    targets:
      depth: {column: "Sampling depth [m]", task: regression}
      temperature: {column: "Mean_Temperature [deg C]*", task: regression}
      biome: {column: Marine pelagic biomes (Longhurst 2007), task: classification}
  ports:
    group: geo_port
    targets:
      salinity: {column: salinity, task: regression}
      region: {column: geo_region, task: classification}
  hill_burns_pd:
    group: none
    targets:
      status: {column: case_control, task: classification, positive: Case}
  wallen_pd_dataset2:
    group: none
    targets:
      status: {column: case_control, task: classification, positive: Case}
  zeller_crc_16s:
    group: none
    targets:
      status: {column: DiseaseState, task: classification, positive: CRC}
      diagnosis: {column: Diagnosis, task: classification}
  zeller_crc_shotgun:
    counts: zeller_crc_shotgun/feat_crc_zeller_msb_mocat_specI.tsv
    metadata:
      - path: zeller_crc_shotgun/label_crc_zeller_msb_mocat_specI.tsv
        samples_in: columns
        columns: [sample, label]
      - zeller_crc_shotgun/num_metadata_crc_zeller_msb_mocat_specI.tsv
    group: none
    targets:
      status: {column: label, task: classification, merge: {cancer: 1, healthy: -1}}
  soils88:
    counts: soils88/238_otu_table.biom
    metadata: soils88/88soils_metadata.txt
    taxonomy: soils88/88soils_taxonomy.txt
    group: none
    targets:
      ph: {column: ph, task: regression}
      biome: {column: env_biome, task: classification}
  qiime2_moving_pictures:
    counts: qiime2_moving_pictures/table.qza
    metadata: qiime2_moving_pictures/sample-metadata.tsv
    taxonomy: qiime2_moving_pictures/taxonomy.qza
    group: Subject
    targets:
      body_site: {column: BodySite, task: classification}
  amazon_houses:
    counts: amazon_houses/18S-table.qza
    metadata: amazon_houses/metadata.tsv
    group: house_number
    targets:
      village: {column: village, task: classification}
      acculturation: {column: accult_score, task: regression}
  schubert_cdi_mothur:
    counts: schubert_cdi_mothur/schubert.shared
    metadata: schubert_cdi_mothur/schubert.metadata.tsv
    taxonomy: schubert_cdi_mothur/schubert.cons.taxonomy
    group: none
    targets:
      status: {column: disease_stat, task: classification}
  # Its taxonomy file calls the sequences ASV1, ASV2, ..., so it cannot be joined by ID.
  dada2_aero_csv:
    counts: dada2_aero_csv/seqtab_nochim.csv
    metadata: dada2_aero_csv/sample_data.csv
    group: Characteristics..Flight.Name
    targets:
      category: {column: Characteristics..Sample.Category, task: classification}
  dada2_ume_bee_rds:
    counts: dada2_ume_bee_rds/seqtab_nochim.rds
    targets: {}
  carbom_xlsx:
    counts: {path: carbom_xlsx/CARBOM data.xlsx, sheet: OTU matrix}
    metadata: {path: carbom_xlsx/CARBOM data.xlsx, sheet: Samples}
    taxonomy: {path: carbom_xlsx/CARBOM data.xlsx, sheet: Taxonomy table}
    group: station
    targets:
      level: {column: level, task: classification}
      fraction: {column: fraction, task: classification}
  metaphlan4_ms_tudca:
    counts: metaphlan4_ms_tudca/merged_abundance_table.txt
    id_pattern: (.*)_metagenome
    targets: {}
  metaphlan2_metaml:
    counts:
      path: metaphlan2_metaml/abundance_stoolsubset.txt.bz2
      id_column: [dataset_name, sampleID]
    group: subjectID
    targets:
      colorectal_cancer:
        column: disease
        task: classification
        keep: {dataset_name: Zeller_fecal_colorectal_cancer, disease: [cancer, "n"]}
  kraken2_file2meco:
    counts: kraken2_file2meco/example_kraken2_merge.txt
    metadata:
      - {path: kraken2_file2meco/example_metagenome_match_table.tsv, columns: [run, soil]}
      - {path: kraken2_file2meco/example_metagenome_sample_info.tsv, join_on: soil}
    group: none
    targets:
      salinity: {column: Group, task: classification}
  mlrepo_ravel:
    counts: mlrepo_ravel/gg/otutable.txt
    metadata:
      - {path: mlrepo_ravel/task-ph.txt, rename: {Var: ph}}
      - {path: mlrepo_ravel/task-nugent-score.txt, rename: {Var: nugent_score}}
      - {path: mlrepo_ravel/task-nugent-category.txt, rename: {Var: nugent_category}}
    group: none
    targets:
      ph: {column: ph, task: regression}
      nugent_score: {column: nugent_score, task: regression}
      nugent_category: {column: nugent_category, task: classification}
  mlrepo_kostic:
    counts: mlrepo_kostic/gg/otutable.txt
    metadata: mlrepo_kostic/task.txt
    group: ControlVar
    targets:
      status: {column: Var, task: classification, positive: Tumor}
  mlrepo_hmp:
    counts: mlrepo_hmp/gg/otutable.txt.zip
    metadata:
      - {path: mlrepo_hmp/task-gastro-oral.txt, rename: {Var: habitat}}
      - {path: mlrepo_hmp/task-sub-supragingivalplaque-paired.txt, rename: {Var: plaque}}
      - {path: mlrepo_hmp/task-sex.txt, rename: {Var: sex}}
    group: ControlVar
    targets:
      habitat: {column: habitat, task: classification}
      plaque: {column: plaque, task: classification}
      sex: {column: sex, task: classification, group: none}
