"""Two kernel ridges: one on the whole community, one on the taxa that follow the target."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from taxasift.matrices.kernels import squared_distances, typical_distance
from taxasift.models.members import Lesson, Samples, focus, of_unit_length
from taxasift.models.ridge_solver import draw_landmarks, fit_ridges, wide_kernel

PENALTIES = (0.02, 0.1, 0.5, 2.5)

# Smaller squared distances between unit vectors are rounding noise.
_NOISE = 1e-9


class CommunityRidge:
    """Compares samples by the angles between their fourth roots and between their logarithms."""

    def learn(self, lesson: Lesson) -> np.ndarray:
        outputs, everyone = lesson.outputs, np.arange(len(lesson.y))
        self.landmarks = draw_landmarks(len(everyone), lesson.rng)
        views = _directions(lesson.samples)
        is_exact = len(self.landmarks) == len(everyone)
        self.views = views if is_exact else [view[self.landmarks] for view in views]
        distances = list(map(squared_distances, views, self.views))
        self.typical = [max(typical_distance(each[self.landmarks]), _NOISE) for each in distances]
        kernel = self._kernel(distances)

        held_out = np.empty((len(PENALTIES), *outputs.shape))
        for train, test in lesson.splits:
            ridges, rows = (
                fit_ridges(kernel, self.landmarks, outputs, train, PENALTIES),
                kernel[test],
            )
            held_out[:, test] = [ridge.predict(rows) for ridge in ridges]
        best = np.square(held_out - outputs).sum(axis=(1, 2)).argmin()
        self.penalty = PENALTIES[best]
        [self.ridge] = fit_ridges(kernel, self.landmarks, outputs, everyone, (self.penalty,))
        return held_out[best]

    def predict(self, samples: Samples) -> np.ndarray:
        distances = list(map(squared_distances, _directions(samples), self.views))
        return self.ridge.predict(self._kernel(distances))

    def _kernel(self, distances: list[np.ndarray]) -> np.ndarray:
        roots, logs = distances
        return wide_kernel(roots / self.typical[0] + logs / self.typical[1], 2.0)


class FocusedRidge:
    """Stretches each taxon's fourth root by the share of the target's variance that it explains.

    The stretch is learned anew in each inner fold, or its held-out predictions would flatter it.
    Landmarks and penalty are those of `community`, which must have learned first.
    """

    def __init__(self, community: CommunityRidge) -> None:
        self.community = community

    def learn(self, lesson: Lesson) -> np.ndarray:
        roots, held_out = lesson.samples.fourth_roots(), np.empty_like(lesson.outputs)
        for train, test in lesson.splits:
            kernel = self._fit(roots, lesson.outputs, train)
            held_out[test] = self.ridge.predict(kernel[test])
        self._fit(roots, lesson.outputs, np.arange(len(held_out)))
        return held_out

    def predict(self, samples: Samples) -> np.ndarray:
        distances = self._distances(self._points(samples.fourth_roots()))
        return self.ridge.predict(wide_kernel(distances, self.typical))

    def _fit(self, roots: sparse.csr_array, outputs: np.ndarray, train: np.ndarray) -> np.ndarray:
        """Fit on the rows `train`, and return the kernel of all samples."""
        landmarks, penalties = self.community.landmarks, (self.community.penalty,)
        self.columns, self.stretch = focus(roots[train], outputs[train])
        points = self._points(roots)
        self.points = points[landmarks]
        self.typical = max(2 * points[train].var(axis=0).sum(), _NOISE)
        kernel = wide_kernel(self._distances(points), self.typical)
        [self.ridge] = fit_ridges(kernel, landmarks, outputs, train, penalties)
        return kernel

    def _points(self, roots: sparse.csr_array) -> np.ndarray:
        return roots[:, self.columns].toarray() * self.stretch

    def _distances(self, points: np.ndarray) -> np.ndarray:
        distances = points @ (-2 * self.points.T)
        distances += row_norms(points, squared=True)[:, None]
        distances += row_norms(self.points, squared=True)
        return distances


def _directions(samples: Samples) -> list[sparse.csr_array]:
    return [of_unit_length(samples.fourth_roots()), of_unit_length(samples.view("log"))]
