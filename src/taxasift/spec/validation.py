"""Settings for how samples are split into training and test sets."""

from typing import Annotated, Any, Literal

from pydantic import Field

from taxasift.spec.section import Section

MAX_FOLDS = 1000


class Validation(Section):
    folds: Annotated[int, Field(ge=2, le=MAX_FOLDS)] | Literal["leave_one_group_out"] = 5
    repeats: int | None = Field(None, ge=1, le=100)
    seed: int = Field(0, ge=0)
    holdout: float | None = Field(None, gt=0, lt=1)
    time: str | None = None

    def overridden_by(self, other: "Validation") -> "Validation":
        given: dict[str, Any] = other.model_dump(exclude_unset=True)
        if "folds" in given:
            # Asking for folds at a narrower level also sets aside a wider level's hold-out.
            given = {"holdout": None} | given
        return self.model_copy(update=given)
