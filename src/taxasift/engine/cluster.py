"""Sending fits to a Dask cluster, whose workers need taxasift but no shared disk."""

import atexit
import logging
import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from cachetools import LRUCache

from taxasift.data.pair import Pair
from taxasift.engine.fits import Failure, Fit
from taxasift.engine.terminal import say
from taxasift.errors import InputError
from taxasift.plan.own_code import current_code
from taxasift.plan.recipes import Recipe
from taxasift.storage.code import code_version

_CONNECT_SECONDS = 5

# Holding a pair's future keeps the table on the workers from one stage to the next.
_tables: LRUCache[tuple[str, str], Any] = LRUCache(maxsize=32)


@cache
def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "compute.scheduler needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"compute.scheduler: no Dask scheduler answers at {address!r} ({error}). Start one "
            "with `dask scheduler`, or remove the setting to run on this machine."
        ) from None
    atexit.register(client.close)
    if not client.nthreads():
        say(f"Waiting for workers to join {address}.")
    return client


def compute_on_cluster(
    address: str, pair: Pair, fits: dict[str, Fit[Any]]
) -> Iterator[tuple[str, Any]]:
    client = connect(address)
    from distributed import KilledWorker, as_completed

    if (address, pair.fingerprint) not in _tables:
        # As a task, unlike scattered data, the table outlives the workers that hold it.
        key = f"table-{pair.fingerprint}"
        _tables[address, pair.fingerprint] = client.submit(_Parcel(pair).open, key=key)
    table = _tables[address, pair.fingerprint]
    submit = partial(client.submit, pure=False)
    futures = {
        submit(_Parcel(fit).compute, table, code_version(fit.function), priority=fit.cost): key
        for key, fit in fits.items()
    }
    for future in as_completed(futures, loop=client.loop):
        try:
            yield futures[future], future.result()
        except KilledWorker:
            yield futures[future], Failure("its workers died, perhaps out of memory")
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The cluster at {address!r} failed ({type(error).__name__}: {error}). Check that "
                "it is up and that its workers have taxasift; a rerun resumes from here."
            ) from error


class _Parcel:
    """Hides a dataclass from Dask, which would take it apart in search of futures."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content

    def compute(self, pair: Pair, expected_version: str) -> Any:
        if code_version(self.content.function) != expected_version:
            raise InputError(
                "A Dask worker has another version of taxasift, NumPy, SciPy, pandas, numba or "
                "scikit-learn than this machine. Start the workers from the same environment."
            )
        recipes = (each for each in self.content.arguments if isinstance(each, Recipe))
        for part in (part for recipe in recipes for part in recipe.walk() if part.code):
            if current_code(part.use) != part.code:
                raise InputError(
                    f"A Dask worker has another version of {part.use} than this machine. Give "
                    "the workers the same files, and run again."
                )
        return self.content.compute(pair)
