"""The power that `plan` states, beside the share of simulated studies that find the gap."""

from typing import NamedTuple

import numpy as np

from benchmarks.simulation.designs import Design, seeded
from harnesscard.analysis.pilot import from_pilot
from harnesscard.analysis.planning import plan
from harnesscard.results.cells import CellResults, Results, TaskSums
from harnesscard.stats.paired import paired_tests

# So many that the pilot's own error does not blur the test of the formula.
_PILOT_TASKS = 100_000


class Study(NamedTuple):
    """Two models, apart by a logit, and the power to plan for."""

    apart: float
    trials: int
    power: float
    level: float = 0.0


class PowerOutcome(NamedTuple):
    gap: float
    tasks: int
    simulated: float


STUDIES = [
    Study(0.4, 1, 0.8),
    Study(1.0, 1, 0.8),
    Study(2.5, 1, 0.8),
    Study(0.6, 1, 0.5, level=-3.0),
    Study(0.4, 2, 0.9),
    Study(0.4, 5, 0.8),
    Study(1.0, 5, 0.5),
    Study(1.2, 3, 0.8),
    Study(1.8, 5, 0.8),
]


def simulate_power(study: Study, draws: int) -> PowerOutcome:
    """Plan from a pilot of 4 trials, run the planned study many times, and test each run."""
    random = seeded(repr(study))
    design = Design("", 2, 1, _PILOT_TASKS, 4, model=study.apart, level=study.level)
    gap = float(np.ptp(design.truth()))
    basis = from_pilot(as_results(design.draw(random), design.trials))
    tasks = plan(basis, gap=gap, trials=study.trials, power=study.power).tasks
    planned = design._replace(tasks=tasks, trials=study.trials)
    tests = (paired_tests(planned.draw(random)[:, :, 0].T) for _ in range(draws))
    return PowerOutcome(gap, tasks, float(np.mean([test.high[0] < 0 for test in tests])))


def as_results(task_means: np.ndarray, trials: int) -> Results:
    """Return the first harness of a draw as results, for use as a pilot."""
    attempts = np.full(len(task_means), trials)
    cells = (
        CellResults(model=str(at), harness="", sums=TaskSums(attempts, 0 * attempts, won, won))
        for at, won in enumerate(task_means[:, :, 0].T * trials / 100)
    )
    return Results(cells=tuple(cells))
