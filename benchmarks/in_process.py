"""Trains with the product's loop and real games, but without Ray, so that a run takes one core."""

import argparse
import contextlib
import itertools
import json
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch

from benchmarks.measure import RINKSIDE, measure
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.rollout.messages import Assignment
from rinkside_rl.rollout.sampler import Sampler
from rinkside_rl.train.local_backend import LocalBackend
from rinkside_rl.train.loop import Loop
from rinkside_rl.train.preparation import prepare

EXAM_MATCHES, EVAL_MATCHES = 32, 100
POINTS = 15  # of a curve

Result = dict[str, Any]
"""The `return` of an evaluation, the `seconds` of training, and its `curve` of (steps, return)."""


class Lagging(LocalBackend):
    """Its workers play one update behind, as they do beside a learner that is busy."""

    _newest: Assignment | None = None

    def assign(self, assignment: Assignment) -> None:
        super().assign(self._newest or assignment)
        self._newest = assignment


def learn(
    words: Sequence[str],
    steps: int,
    seed: int,
    *,
    out: Path | None = None,
    source: Path | None = None,
    points: int = POINTS,
    matches: int = EVAL_MATCHES,
) -> Result:
    """The loop, an exam, and then `rinkside eval`. `source` is as in `train --from`."""
    torch.set_num_threads(1)
    words = (*words, f"stop.steps={steps}", f"seed={seed}", f"exam.matches={EXAM_MATCHES}")
    with (
        tempfile.TemporaryDirectory() as spare,
        prepare(
            None, words, out=str(out or spare), resume=None, source=source and str(source)
        ) as run,
    ):
        loop = Loop(run.config, backend := Lagging([Sampler(0)]), run.folder.path, run.start)
        curve, started = [], time.monotonic()
        with contextlib.closing(backend):
            for point in range(1, points + 1):
                while loop.steps < steps * point / points:
                    loop.step()
                if (value := loop.report().scalars.get("results/return")) is not None:
                    curve.append((round(steps * (point - 0.5) / points), value))
        seconds = time.monotonic() - started
        assert run.config.exam
        loop.policy, _ = Exam(run.config.exam, run.config.game).run(loop.policy)
        run.folder.save(loop.checkpoint(), keep=1)
        found = evaluation(run.folder.path, matches)
        return {"return": found["mean_return"], "eval": found, "seconds": seconds, "curve": curve}


def evaluation(run: Path, matches: int = EVAL_MATCHES, *words: object) -> Result:
    return measure(*RINKSIDE, "eval", run, "--matches", matches, "--json", *words).result


def keep(file: Path, job: Callable[[], Result]) -> None:
    """Write the job's result, unless an earlier call has."""
    if not file.exists():
        file.write_text(json.dumps(job()))


def kept(folder: Path, name: str, trainer: str) -> list[Result]:
    return [
        json.loads(file.read_text()) for file in sorted(folder.glob(f"{name}.{trainer}.*.json"))
    ]


def run_all(
    run: Callable[[Path, str, str, int], None],
    games: Collection[str],
    trainers: Collection[str],
    seeds: int,
    folder: str,
    description: str | None,
) -> Path:
    """Run what the command line chooses, on every core. Returns the folder of the results."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(folder))
    parser.add_argument("--games", nargs="+", choices=games, default=games)
    parser.add_argument("--trainers", nargs="+", choices=trainers, default=trainers)
    parser.add_argument("--seeds", type=int, default=seeds)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    jobs = itertools.product(range(1, options.seeds + 1), options.games, options.trainers)
    with ProcessPoolExecutor() as pool:
        for done in [pool.submit(run, options.folder, *job, seed) for seed, *job in jobs]:
            done.result()
    return options.folder
