from taxasift.pipelines.data_curation.pipeline import create_pipeline

__all__ = ["create_pipeline"]
