"""The steps to a win rate, with recorded matches and without. It trains in this process.

python -m benchmarks.imitation EXPERIMENT RECORDING [KEY=VALUE]... [--goal 0.8] [--seeds 2]

The policy is judged whenever its steps have grown by a quarter. Recorded steps count as its own.
"""

import argparse
import contextlib
import dataclasses
import math
import tempfile

import torch

from benchmarks.in_process import Lagging
from rinkside_envs.connection import connect
from rinkside_rl.evaluation.matches import evaluate, slots_for
from rinkside_rl.evaluation.players import contestant
from rinkside_rl.rollout.sampler import Sampler
from rinkside_rl.train.loop import Loop
from rinkside_rl.train.preparation import prepare

GROWTH = 1.25
SCREEN_MATCHES, MATCHES = 64, 400
SCREEN_MARGIN = 0.08


def win_rate(config, policy, matches):
    """Of its likeliest actions."""
    exam, game = config.exam, config.game
    player = contestant(policy.changed(stochastic=False), game)
    slots = slots_for(matches, exam.endpoint.matches)
    with connect(dataclasses.replace(exam.endpoint, matches=slots)) as link:
        return evaluate(
            game, link, player, contestant(exam.opponent, game, seed=0), matches
        ).win_rate


def steps_to(goal, experiment, words, first):
    with (
        tempfile.TemporaryDirectory() as out,
        prepare(experiment, words, out=out, resume=None) as run,
    ):
        loop, due = Loop(run.config, Lagging([Sampler(0)]), run.folder.path), 0
        with contextlib.closing(loop.backend):
            while loop.progress < 1:
                if loop.steps and loop.steps >= due:
                    due, rate = (
                        GROWTH * loop.steps,
                        win_rate(run.config, loop.policy, SCREEN_MATCHES),
                    )
                    print(f"  {loop.steps:,} steps: {rate:.0%}", flush=True)
                    if (
                        rate >= goal - SCREEN_MARGIN
                        and win_rate(run.config, loop.policy, MATCHES) >= goal
                    ):
                        return loop.steps
                due = due or first
                loop.step()
    return math.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("experiment")
    parser.add_argument("recording", help="or `none`")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--goal", type=float, default=0.8)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--first", type=float, default=50e3, help="steps before the first judging")
    options = parser.parse_intermixed_args()
    torch.set_num_threads(1)
    imitate = [f"imitate={options.recording}"] * (options.recording != "none")
    for seed in range(1, options.seeds + 1):
        words = [*options.overrides, *imitate, f"seed={seed}"]
        steps = steps_to(options.goal, options.experiment, words, options.first)
        print(f"{options.recording}, seed {seed}: {steps:,} steps", flush=True)


if __name__ == "__main__":
    main()
