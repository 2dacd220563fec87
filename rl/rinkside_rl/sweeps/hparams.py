"""Writes a candidate's row of TensorBoard's HParams view."""

import shutil
from pathlib import Path

from torch.utils.tensorboard.summary import hparams

from rinkside_rl.metrics.event_writer import EventWriter
from rinkside_rl.sweeps.space import Choice, Space
from rinkside_rl.sweeps.state import Candidate, spell

HPARAMS = "hparams"


def write_hparams(sweep_path: Path, candidate: Candidate, space: Space) -> None:
    """Afresh each time: TensorBoard keeps a run's first values, and a mutation changes them."""
    path = sweep_path / HPARAMS / candidate.name
    shutil.rmtree(path, ignore_errors=True)
    words = {  # a column holds either numbers or words
        key: [spell(value) for value in dimension.values]
        for key, dimension in space.items()
        if isinstance(dimension, Choice)
        and not all(isinstance(value, int | float) for value in dimension.values)
    }
    values = {key: spell(v) if key in words else v for key, v in candidate.values.items()}
    charts = EventWriter(path, 0)
    for summary in hparams(values, _scalars(candidate.averages()), words):
        charts.summary(summary, 0)
    for round in range(1, candidate.rounds + 1):
        averages = candidate.averages(round)
        charts.scalars(_scalars(averages), int(averages["steps"]))


def _scalars(averages: dict[str, float]) -> dict[str, float]:
    return {f"sweep/{name}": value for name, value in averages.items()}
