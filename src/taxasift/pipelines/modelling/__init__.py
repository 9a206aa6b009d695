from taxasift.pipelines.modelling.pipeline import create_pipeline

__all__ = ["create_pipeline"]
