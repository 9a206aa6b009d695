"""A seeded community with known signal, for the demo, the tests and the benchmarks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.design import Design
from taxasift.data.pair import Pair
from taxasift.data.table import CountTable
from taxasift.tasks.classification import Classification
from taxasift.tasks.names import TaskName
from taxasift.tasks.regression import Regression


@dataclass(frozen=True)
class Simulation:
    """A table, its metadata (`ph`, `status`, `subject`) and the taxa planted for each target."""

    table: CountTable
    metadata: pd.DataFrame
    planted: dict[str, list[str]]

    def pair(self, task: TaskName, *, grouped: bool = False) -> Pair:
        """The table with `ph` (regression) or `status` (classification), uncurated."""
        target = "ph" if task == "regression" else "status"
        labels = self.metadata[target].tolist()
        kind = Regression() if task == "regression" else Classification(sorted(set(labels)))
        groups = self.metadata["subject"].to_numpy(str) if grouped else None
        design = Design(self.table.samples, groups)
        return Pair("simulated", target, self.table, kind.values(labels), kind, design)


def simulate(
    n_samples: int = 150,
    n_taxa: int = 1500,
    *,
    n_planted: int = 12,
    effect: float = 1.0,
    n_classes: int = 2,
    samples_per_subject: int = 1,
    depth: int = 8000,
    plant_in_top: int = 120,
    seed: int = 0,
) -> Simulation:
    """Draw sparse, overdispersed counts of uneven depth.

    Parameters
    ----------
    n_planted : int
        Taxa that respond to each of the two targets.
    effect : float
        Their change in log abundance per standard deviation of the target; 0 gives no signal.
    samples_per_subject : int
        Samples of one subject share their targets and part of their community.
    depth : int
        Median reads per sample. More reads give fewer zeros.
    plant_in_top : int
        Planted taxa are drawn from this many of the most abundant ones.
    """
    rng = np.random.default_rng(seed)
    subject_of = np.arange(n_samples) // samples_per_subject
    n_subjects = subject_of[-1] + 1
    gradient = rng.normal(size=n_subjects)
    status = rng.permutation(np.arange(n_subjects) % n_classes)

    # A power law of mean abundances gives the long tail of rare taxa.
    by_abundance = rng.permutation(n_taxa)
    log_mean = np.empty(n_taxa)
    log_mean[by_abundance] = -1.5 * np.log(np.arange(n_taxa) + 8.0)
    candidates = by_abundance[: max(plant_in_top, 2 * n_planted)]
    ph_taxa, status_taxa = rng.choice(candidates, (2, n_planted), replace=False)
    turn = np.arange(n_planted)
    ph_slopes = effect * np.where(turn % 2, -1.0, 1.0)
    status_shifts = 2 * effect * ((turn % n_classes == np.arange(n_classes)[:, None]) - 0.5)

    rows = []
    for subject in range(n_subjects):
        log_abundance = log_mean + rng.normal(size=n_taxa)
        log_abundance[ph_taxa] += gradient[subject] * ph_slopes
        log_abundance[status_taxa] += status_shifts[status[subject]]
        for _ in range(np.count_nonzero(subject_of == subject)):
            abundance = np.exp(log_abundance) * rng.gamma(0.8, size=n_taxa)
            reads = int(depth * rng.lognormal(sigma=0.5)) + 1
            counts = rng.multinomial(reads, abundance / abundance.sum())
            rows.append(sparse.csr_array(counts[None, :], dtype=np.float64))

    samples, taxa = _numbered("sample", n_samples), _numbered("taxon", n_taxa)
    metadata = pd.DataFrame(
        {
            "ph": (7 + gradient[subject_of]).round(2),
            "status": _numbered("state", n_classes)[status[subject_of]],
            "subject": _numbered("subject", n_subjects)[subject_of],
        },
        index=samples,
    )
    table = CountTable(sparse.vstack(rows, format="csr"), samples, taxa, _taxonomy(taxa))
    planted = {"ph": sorted(taxa[ph_taxa]), "status": sorted(taxa[status_taxa])}
    return Simulation(table, metadata, planted)


def demo_study() -> Simulation:
    """Ninety subjects sampled twice, with over 85% zeros."""
    return simulate(180, 3000, depth=2000, samples_per_subject=2)


def _numbered(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}_{number + 1:0{len(str(count))}}" for number in range(count)])


def _taxonomy(taxa: pd.Index) -> pd.DataFrame:
    taxa_per_name = {"phylum": 200, "family": 20, "genus": 4}
    ranks = {
        rank: [f"{rank.title()}{number // size + 1}" for number in range(len(taxa))]
        for rank, size in taxa_per_name.items()
    }
    return pd.DataFrame(ranks, index=taxa)
