"""Settings for which methods are compared, and for the methods themselves."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, PositiveInt

from taxasift.spec.section import Section

Item = TypeVar("Item")


def _as_list(given: Any) -> Any:
    """`--params` cannot carry a list, so one name, or names joined by "+", stand for one."""
    if isinstance(given, str):
        return [name.strip() for name in given.split("+")]
    return [given] if isinstance(given, int) else given


Several = Annotated[list[Item], BeforeValidator(_as_list)]
Size = PositiveInt | Literal["auto"]


class Grid(Section):
    transforms: Several[str] = Field(["relative"], min_length=1)
    selectors: Several[str] = Field(
        ["none", "variance", "f_test", "mutual_info", "mrmr", "rfe"], min_length=1
    )
    models: Several[str] = Field(
        ["random_forest", "gradient_boosting", "lasso", "svm", "blend"], min_length=1
    )
    sizes: Several[Size] = Field([])
    select_then_split: bool = False

    def overridden_by(self, other: "Grid") -> "Grid":
        return self.model_copy(update={key: getattr(other, key) for key in other.model_fields_set})


class Methods(Section):
    """Settings of built-in methods and definitions of new ones, by their name in the grid."""

    transforms: dict[str, dict[str, Any]] = Field({})
    selectors: dict[str, dict[str, Any]] = Field({})
    models: dict[str, dict[str, Any]] = Field({})
