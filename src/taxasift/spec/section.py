"""The base of every block of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from taxasift.errors import suggest


class Section(BaseModel):
    """Immutable settings that refuse an unknown key with its nearest valid spelling."""

    # YAML reads a column or class called 2019 as a number.
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return given
