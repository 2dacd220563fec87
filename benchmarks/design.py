"""Sliders, limits and the scale of strength, measured on finished runs.

python -m benchmarks.design sliders RUN      # each slider's sweep, and every combination of ends
python -m benchmarks.design reversals RUN    # of a PolyPuck paddle, beside goap's
python -m benchmarks.design strength RUN     # calibrates it, and evaluates five strengths anew
python -m benchmarks.design godot_strength RUN   # the same inside Godot, for the example
"""

import argparse
import itertools
import os
import tempfile
from pathlib import Path

import numpy as np

from rinkside_envs.local_link import LocalLink
from rinkside_envs.polypuck import GAME
from rinkside_rl.evaluation.adjustment import Adjustment
from rinkside_rl.evaluation.calibrate import calibrate
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.evaluation.players import contestant, load_player
from rinkside_rl.evaluation.tournament import Tournament
from rinkside_rl.export import export
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import policy_path
from tests.godot.engine import fresh_copy, godot, scene_command, tournament

VALUES = (0, 0.25, 0.5, 0.75, 1)
STILL = 0.05  # cells in a decision; a smaller move has no direction


def sliders(run, matches):
    rivals = Tournament([run], None, matches, 0)
    own = read_policy(policy_path(Path(run))).metadata.sliders

    def show(values):
        outcome = rivals.play(run, None, Adjustment(sliders=values))
        terms = (f"{t} {outcome.terms[t]:.3g}" for slider in own.values() for t in slider.weights)
        print(values, f"wins {outcome.win_rate:.1%},", ", ".join(terms), flush=True)

    for name, value in itertools.product(own, VALUES):
        show({name: value})
    for ends in itertools.product((0, 1), repeat=len(own)) if len(own) > 1 else ():
        show(dict(zip(own, ends, strict=True)))


def reversals(run, matches):
    """A reversal is a move at more than a right angle to the paddle's last."""
    for name in (run, "goap"):
        last, before, counts = np.zeros((matches, 2)), np.zeros((matches, 2)), np.zeros(2)

        def note(env, last=last, before=before, counts=counts):
            now = np.array(env.link.board["paddles"][env.players].tolist())
            move, before[:] = now - before, now
            moving = env.acting & (np.hypot(*move.T) > STILL)
            counts += np.count_nonzero(moving & (np.vecdot(move, last) < 0)), env.acting.sum()
            last[moving] = move[moving]

        player = contestant(load_player(name, GAME), GAME, seed=0)
        outcome = evaluate(GAME, LocalLink(GAME, matches), player, "goap", matches, after_step=note)
        rate = counts[0] / counts[1] * GAME.info.tick_rate / GAME.info.decision_ticks
        print(f"{name}: {rate:.2f} reversals a second, wins {outcome.win_rate:.1%} against goap")


def strength(run, matches):
    calibration = calibrate(run, None, None, 400)
    rivals = Tournament([run], None, matches, 0)
    for value in VALUES:
        _compare(calibration, value, rivals.play(run, None, Adjustment(strength=value)).win_rate)


def godot_strength(run, matches):
    """The Godot example's export, played by the addon."""
    os.environ["GODOT"] = godot()
    calibration = calibrate(run, None, None, 200)
    with tempfile.TemporaryDirectory() as scratch:
        export(Path(run), godot=(project := fresh_copy(Path(scratch, "game"))) / "bot.tres")
        for value in VALUES:
            command = scene_command(project, "tournament")
            results = tournament(command, "res://bot.tres", range(matches), strength=value)[
                "results"
            ]
            _compare(calibration, value, results.count(1) / matches)


def _compare(calibration, value, wins):
    print(f"strength {value}: stated {calibration.result(value):.1%}, won {wins:.1%}", flush=True)


def main():
    jobs = {job.__name__: job for job in (sliders, reversals, strength, godot_strength)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("run")
    parser.add_argument("--matches", type=int, default=500)
    options = parser.parse_args()
    jobs[options.job](options.run, options.matches)


if __name__ == "__main__":
    main()
