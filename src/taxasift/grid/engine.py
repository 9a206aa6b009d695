"""Running the cells that the cache lacks, on this machine's threads or on a cluster."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from joblib import cpu_count

from taxasift.data.pair import Pair
from taxasift.engine.terminal import progress_bar
from taxasift.grid.cells import Cell, CellCache, Outcome
from taxasift.grid.cluster import compute_on_cluster
from taxasift.grid.costs import LONG
from taxasift.spec.study import Compute

Name = TypeVar("Name", bound=Hashable)


def default_workers() -> int:
    """The cores that this process may use, under affinity, container and batch-job limits."""
    granted = [os.environ.get(name, "") for name in ("SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS")]
    return min([cpu_count(), *(int(text) for text in granted if text.isdigit() and int(text))])


def _place_in_queue(cell: Cell) -> tuple:
    """Long cells start first. The rest go fold by fold, since few large folds fit in memory."""
    return cell.cost < LONG, cell.fold, -cell.cost


@dataclass(frozen=True)
class Engine:
    """Local workers are threads: the kernels release the GIL, and the table is never copied."""

    cache: CellCache
    compute: Compute

    def run(self, pair: Pair, cells: Mapping[Name, Cell], label: str = "") -> dict[Name, Outcome]:
        """Each cell's outcome. Equal cells are computed once, and each is cached as it ends."""
        keys = {name: cell.key(pair) for name, cell in cells.items()}
        outcomes = {key: self.cache.get(key) for key in set(keys.values())}
        in_turn = sorted(cells, key=lambda name: _place_in_queue(cells[name]))
        todo = {keys[name]: cells[name] for name in in_turn if outcomes[keys[name]] is None}
        if todo:
            title = label and f"{pair.name}: {label}"
            with progress_bar(title, [cell.cost for cell in todo.values()]) as advance:
                for key, outcome in self._compute(pair, todo):
                    self.cache.put(key, outcome)
                    outcomes[key] = outcome
                    advance(todo[key].cost)
        return {name: outcomes[key] or {} for name, key in keys.items()}

    def side_by_side(self, jobs: Mapping[Name, Callable[[], Any]]) -> Iterator[tuple[Name, Any]]:
        """Call functions on the local workers, and yield their results as they end."""
        pool = ThreadPoolExecutor(self.compute.workers or default_workers())
        try:
            names = {pool.submit(job): name for name, job in jobs.items()}
            ended: SimpleQueue[Future] = SimpleQueue()
            for future in names:
                future.add_done_callback(ended.put)
            while names:
                # Ctrl-C does not end a wait on Windows, nor once some libraries are imported.
                with suppress(Empty):
                    future = ended.get(timeout=0.2)
                    yield names.pop(future), future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _compute(self, pair: Pair, cells: dict[str, Cell]) -> Iterator[tuple[str, Outcome]]:
        if self.compute.scheduler:
            return compute_on_cluster(self.compute.scheduler, pair, cells)
        return self.side_by_side({key: partial(cell.compute, pair) for key, cell in cells.items()})
