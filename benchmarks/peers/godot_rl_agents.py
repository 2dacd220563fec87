"""Godot RL Agents' Stable-Baselines3 trainer on one of its example projects.

It pins its own Gymnasium, so run this file with the Python of a separate environment:

PEER_PYTHON benchmarks/peers/godot_rl_agents.py PROJECT --settings wide --seconds 600
"""

import argparse
import json
import os
import shlex
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from godot_rl.wrappers.stable_baselines_wrapper import StableBaselinesGodotEnv
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

MATCHES = 64
TUNED: dict[str, Any] = {"n_steps": 64, "batch_size": 512, "n_epochs": 5, "learning_rate": 1e-3}
WIDE = {"policy_kwargs": {"net_arch": [128, 128], "activation_fn": torch.nn.ReLU}}
SETTINGS: dict[str, dict[str, Any]] = {
    "example": {"n_steps": 32, "ent_coef": 1e-4},  # those of its own training script
    "tuned": TUNED | {"ent_coef": 1e-3},
    "wide": TUNED | WIDE | {"ent_coef": 1e-3, "gamma": 0.97, "gae_lambda": 0.9},
}


def launch(program: Path, processes: int, seed: int) -> VecMonitor:
    """With a fixed frame rate Godot never waits for the clock, and runs 8 ticks a frame."""
    options = {"speedup": 8, "framerate": 60, "port": 11_008 + 10 * seed}
    return VecMonitor(StableBaselinesGodotEnv(str(program), processes, seed, **options))


def learn(program: Path, processes: int, settings: str, seconds: float, seed: int) -> PPO:
    env = launch(program, processes, seed)
    end = time.monotonic() + seconds
    chosen = SETTINGS[settings]
    rate = chosen.get("learning_rate", 3e-4)
    falling = {"learning_rate": lambda _: rate * max((end - time.monotonic()) / seconds, 0.05)}
    model = PPO("MultiInputPolicy", env, device="cpu", **chosen | falling)
    model.learn(10**9, ConvertCallback(lambda *_: time.monotonic() < end))
    env.close()
    return model


def judge(model: PPO, program: Path, likeliest: bool) -> float:
    env = launch(program, 2, 100 + likeliest)
    mean, _ = evaluate_policy(model, env, MATCHES, likeliest)
    env.close()
    return float(mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("--settings", choices=SETTINGS, default="wide")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--processes", type=int, default=2, help="of 16 copies each")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-exam", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "game.x86_64")  # it launches only what looks like an export
        godot = shlex.join([os.environ["GODOT"], "--path", str(options.project.resolve())])
        program.write_text(f'#!/bin/sh\nexec {godot} "$@" >/dev/null 2>&1\n')
        program.chmod(0o755)
        model = learn(program, options.processes, options.settings, options.seconds, options.seed)
        found = {"settings": options.settings, "processes": options.processes}
        found["steps"] = model.num_timesteps
        found["training"] = float(np.mean([each["r"] for each in model.ep_info_buffer]))
        for name, likeliest in () if options.no_exam else (("likeliest", True), ("sampled", False)):
            found[name] = judge(model, program, likeliest)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
