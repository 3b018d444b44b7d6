"""The REML fit of score ~ (1 | model) + (1 | harness) to the cell means of a sparse grid."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import special

from harnesscard.stats.common import FULL_SCORE, ROUNDING, TAIL, Floats
from harnesscard.stats.layout import connected_groups

# The search is over log(1 + variance / residual variance), which is 0 on the boundary.
_STARTS = (0.0, 0.5, 2.0, 5.0)
_LIMIT = 18.0


class MixedFit(NamedTuple):
    """Three variances, and each model's score under the average of the grid's harnesses."""

    model: float
    harness: float
    residual: float
    scores: Floats
    low: Floats
    high: Floats


def fit_mixed(grid: Floats) -> MixedFit | None:
    """Fit a grid with NaN for its empty cells and a cell in every row and column.

    There is no fit where model and harness effects alone reproduce every cell, since nothing is
    then left to measure the residual by.
    """
    # Half a second to import, and only sparse data need it.
    from scipy.optimize import minimize

    equations = _Equations(grid)
    if equations.freedom < 1 or equations.additive_misfit() < ROUNDING:
        return None
    start = min(map(np.array, itertools.product(_STARTS, repeat=2)), key=equations.deviance)
    best = minimize(
        equations.deviance,
        start,
        method="L-BFGS-B",
        bounds=[(0, _LIMIT)] * 2,
        options={"ftol": 1e-12, "eps": 1e-6},
    )
    return equations.fit(np.expm1(best.x))


class _Equations:
    """The normal equations for model effects, harness effects and the mean, in that order."""

    def __init__(self, grid: Floats) -> None:
        filled = ~np.isnan(grid)
        self.models, self.harnesses = grid.shape
        rows, columns = np.nonzero(filled)
        self.scores = grid[filled]
        self.design = np.column_stack(
            [np.eye(self.models)[rows], np.eye(self.harnesses)[columns], np.ones(len(rows))]
        )
        self.cross = self.design.T @ self.design
        self.freedom = len(rows) - sum(grid.shape) + len(connected_groups(filled))
        self.penalty = np.diag(np.append(np.ones(sum(grid.shape)), 0))

    def additive_misfit(self) -> float:
        fitted = self.design @ np.linalg.lstsq(self.design, self.scores)[0]
        return float(np.sum((self.scores - fitted) ** 2))

    def system(self, ratios: Floats) -> tuple[Floats, Floats]:
        """Return the scale of each effect, and the equations for effects in those units."""
        scale = np.repeat(np.sqrt([*ratios, 1]), [self.models, self.harnesses, 1])
        return scale, self.cross * np.outer(scale, scale) + self.penalty

    def solve(self, scale: Floats, system: Floats) -> tuple[Floats, float]:
        """Return the effects and the residual variance."""
        units = np.linalg.solve(system, scale * (self.scores @ self.design))
        misfit = self.scores - self.design @ (scale * units)
        return scale * units, float(misfit @ misfit + units[:-1] @ units[:-1]) / (len(misfit) - 1)

    def deviance(self, point: Floats) -> float:
        scale, system = self.system(np.expm1(point))
        residual = self.solve(scale, system)[1]
        return float(np.linalg.slogdet(system)[1] + (len(self.scores) - 1) * np.log(residual))

    def fit(self, ratios: Floats) -> MixedFit:
        effects, residual = self.solve(*self.system(ratios))
        average_harness = np.full((self.models, self.harnesses), 1 / self.harnesses)
        wanted = np.column_stack([np.eye(self.models), average_harness, np.ones(self.models)])
        # The width takes no credit for shrinking models together, which a small estimate of
        # their variance would overdo.
        scale, system = self.system(np.array([np.expm1(_LIMIT), ratios[1]]))
        error = np.sum(wanted * scale * np.linalg.solve(system, (wanted * scale).T).T, axis=1)
        half = special.stdtrit(self.freedom, 1 - TAIL) * np.sqrt(residual * error)
        scores = wanted @ effects
        ends = np.clip([scores, scores - half, scores + half], 0, FULL_SCORE)
        return MixedFit(float(ratios[0] * residual), float(ratios[1] * residual), residual, *ends)
