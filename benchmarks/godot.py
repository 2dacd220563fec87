"""Train the Godot example, then compare its policy in Python with its export inside Godot.

python -m benchmarks.godot                 # trains first
python -m benchmarks.godot --run RUN       # uses a finished run
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from rinkside_rl.evaluation.players import game_of
from rinkside_rl.export import export
from rinkside_rl.rollout.collector import FIRST_EXAM_SEED
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import POLICY
from tests.godot.engine import ROOT, fresh_copy, godot, scene_command, tournament
from tests.godot.policies import disagreements
from tests.support.cli import rinkside_json

DECISIONS = 20_000


def train(run):
    trained = rinkside_json("train", ROOT / "envs/godot/example.yaml", "--out", run)
    print(
        f"trained {trained['steps']:,} steps in {trained['seconds']:.0f} s, "
        f"at {trained['steps_per_second']:,.0f} a second"
    )


def compare(run, project, matches):
    wins = rinkside_json("eval", run, "--matches", matches)["wins"]
    print(f"over the link: {wins:,} wins in {matches:,} matches against the keeper")
    export(run, godot=project / "example/bot.tres")
    command, seeds = scene_command(project, "tournament"), FIRST_EXAM_SEED + np.arange(matches)
    report = tournament(command, "res://example/bot.tres", seeds, decisions=DECISIONS)
    print(f"inside Godot:  {report['results'].count(1):,} wins in as many others")
    _, game = game_of([str(run)], None)
    for name, gaps in disagreements(read_policy(run / POLICY), game, report["decisions"]).items():
        print(f"{name}: at most {np.max(gaps):.2g} from Python's in {len(gaps):,} decisions")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--run", type=Path)
    parser.add_argument("--matches", type=int, default=400)
    arguments = parser.parse_args()
    os.environ["GODOT"] = godot()
    with tempfile.TemporaryDirectory() as scratch:
        run = arguments.run or Path(scratch, "run")
        if not arguments.run:
            train(run)
        compare(run, fresh_copy(Path(scratch, "project")), arguments.matches)


if __name__ == "__main__":
    main()
