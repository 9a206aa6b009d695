from taxasift.pipelines.feature_selection.pipeline import create_pipeline

__all__ = ["create_pipeline"]
