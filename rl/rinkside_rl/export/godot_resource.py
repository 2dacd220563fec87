"""An actor as a Godot text resource, which a project export packs like any other.

It names no script and holds only metadata, so it loads wherever the addon lives.
"""

import json

import numpy as np

from rinkside_rl.export.actor import Actor


def godot_resource(actor: Actor) -> bytes:
    entries = actor.description | {
        "scale": actor.scale._asdict() if actor.scale else {},
        "layers": [layer._asdict() for layer in (*actor.trunk, actor.head)],
    }
    lines = ['[gd_resource type="Resource" format=3]', "", "[resource]"]
    # The inspector hides metadata that starts with "_", and so never draws the weights.
    lines.append(f"metadata/_rinkside = {_literal(entries)}")
    return "\n".join([*lines, ""]).encode()


def _literal(value: object) -> str:
    if isinstance(value, np.ndarray):
        numbers = ", ".join(f"{number:.9g}" for number in value.flat)  # nine digits lose nothing
        return f"PackedFloat32Array({numbers})"
    if isinstance(value, dict):
        pairs = (f"{_literal(key)}: {_literal(each)}" for key, each in value.items())
        return "{\n" + ",\n".join(pairs) + "\n}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False)
