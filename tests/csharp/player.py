"""Drives the program in `Player`, and says what Python would have played in its place."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

from rinkside_envs.spaces import MASK
from rinkside_rl.export.godot_resource import godot_resource
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS, MEMORY


class CSharpError(Exception):
    """Its message starts with the name of the exception's class."""


class Player(subprocess.Popen):
    def __init__(self, command, folder):
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.folder = Path(command[-1]).parent
        self._file = folder / "bot.tres"

    def run(self, policy, **job):
        """`policy` is a Policy, one for each role, or a file's contents."""
        self._file.write_bytes(policy if isinstance(policy, bytes) else exported(policy))
        print(json.dumps({"file": str(self._file), **job}), file=self.stdin, flush=True)
        answer = json.loads(self.stdout.readline())
        if "error" in answer:
            raise CSharpError(answer["error"])
        return answer["result"]

    def actions(self, policy, steps, **job):
        """[step, action], with the branches first."""
        decisions = self.run(policy, steps=steps, **job)["actions"]
        return np.array([list(decision.values()) for decision in decisions])


def exported(policy):
    return godot_resource(policy if isinstance(policy, dict) else {"": policy})


def changed(policy, **metadata):
    return Policy(replace(policy.metadata, **metadata), policy.weights)


def flat_steps(observations):
    return [{"observations": row} for row in observations.tolist()]


def steps_of(policy, groups):
    """Each player's inputs in `groups`, as one step after another."""
    spaces = policy.metadata.spaces
    return [_step(spaces, policy.spec.logits, row) for row in _rows(groups)]


def python_actions(policy, groups):
    """The likeliest actions for the same steps, with the memory carried from each to the next."""
    inference, memory = Inference(policy), np.zeros((1, policy.metadata.memory), "f")
    actions = []
    for row in _rows(groups):
        inputs = {name: array[None] for name, array in row.items()}
        inputs |= {MEMORY: memory.copy()} if memory.size else {}
        actions.append(inference.likeliest(inputs, memory)[0])
    return np.array(actions)


def _rows(groups):
    names = [name for name in groups if name != MEMORY]
    return [{name: groups[name][at] for name in names} for at in range(len(groups[names[0]]))]


def _step(spaces, logits, row):
    present = {each.name: row[each.name][row[each.name][:, 0] != 0] for each in spaces.entities}
    branches = zip(spaces.actions, logits, strict=True) if MASK in row else ()
    return {
        "observations": row[INPUTS].tolist() if INPUTS in row else [],
        "grids": {grid.name: row[grid.name].ravel().tolist() for grid in spaces.grids},
        "entities": {name: rows[:, 1:].tolist() for name, rows in present.items()},
        "forbidden": {name: np.flatnonzero(~row[MASK][own]).tolist() for name, own in branches},
    }
