"""Writes a policy for other runtimes. Needs neither Ray nor torch."""

import importlib.util
from pathlib import Path

from rinkside_proto.errors import UserError
from rinkside_rl.export.godot_resource import godot_resource
from rinkside_rl.model.policy import Policy
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import policy_path
from rinkside_rl.storage.tensor_file import write_atomically


def export(player: Path, *, onnx: Path | None = None, godot: Path | None = None) -> list[Path]:
    """Write each file that is asked for, and return their paths."""
    if not (onnx or godot):
        raise UserError("say what to write: --onnx FILE, --godot FILE or both")
    if not player.exists():
        raise UserError(f"there is no run folder or policy file {player}")
    policy = read_policy(policy_path(player))
    files = {}
    if onnx:
        _check_target("--onnx", onnx, ".onnx")
        for role, own in _with_networks(policy).items():  # each has inputs of its own
            files[onnx.with_suffix(f".{role}.onnx") if role else onnx] = _onnx_model(own)
    if godot:
        _check_target("--godot", godot, ".tres")
        files[godot] = godot_resource(_with_networks(policy))
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        except OSError as error:
            raise UserError(f"cannot write {path}: {error.strerror}") from error
    return list(files)


def _with_networks(policy: Policy) -> dict[str, Policy]:
    """Each role's policy, unless a script plays it."""
    return {
        role: own for role, own in policy.by_role.items() if role not in policy.metadata.scripts
    }


def _check_target(flag: str, path: Path, suffix: str) -> None:
    """Engines go by the suffix. It also keeps a slip from overwriting a policy or a scene."""
    if path.suffix != suffix or path.is_dir():
        raise UserError(f"{flag} is {path}, but should name a file that ends in {suffix}")


def _onnx_model(policy: Policy) -> bytes:
    if not importlib.util.find_spec("onnx"):
        raise UserError("--onnx needs the onnx package: pip install 'rinkside[onnx]'")
    from rinkside_rl.export.onnx_model import onnx_model

    return onnx_model(policy).SerializeToString()
