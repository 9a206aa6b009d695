"""A cell is one fit: a pure function of a pair and some arguments, cached by their hash."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from threadpoolctl import ThreadpoolController

from taxasift.data.pair import Pair
from taxasift.storage.atomic import replacing
from taxasift.storage.digests import code_version, digest

OK = "ok"
FAILED = "failed: "

# JSON values, among them `status`: OK or the reason why not.
Outcome: TypeAlias = dict[str, Any]


_native_threads = cache(ThreadpoolController)


@dataclass(frozen=True)
class Cell:
    """`function(pair, *arguments)`, with a rough cost that orders the work and times the bar.

    Cells of one `fold` (a transform's name and a split's position) share their matrices.
    """

    function: Callable[..., Outcome]
    arguments: tuple[Any, ...]
    cost: float = 1.0
    fold: tuple[str, int] = ("", 0)

    def key(self, pair: Pair) -> str:
        return digest(code_version(), pair.fingerprint, self.function.__name__, self.arguments)

    def compute(self, pair: Pair) -> Outcome:
        _native_threads().limit(
            limits=1
        )  # for OpenMP, a limit holds only in the thread that set it
        try:
            return {"status": OK} | self.function(pair, *self.arguments)
        except MemoryError:
            return {"status": FAILED + "out of memory; try fewer compute.workers"}
        except Exception as error:  # one bad method must not end a long run
            first_line = str(error).strip().partition("\n")[0][:300]
            return {"status": f"{FAILED}{type(error).__name__}: {first_line}"}


@dataclass(frozen=True)
class CellCache:
    """One JSON file per completed cell. Failures are not kept, so the next run tries again."""

    folder: Path

    def get(self, key: str) -> Outcome | None:
        try:
            stored = json.loads(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return stored if isinstance(stored, dict) and "status" in stored else None

    def put(self, key: str, outcome: Outcome) -> None:
        if not outcome["status"].startswith(FAILED):
            with replacing(self._path(key)) as partial:
                partial.write_text(json.dumps(outcome), encoding="utf-8")

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"
