"""Reads and writes a policy's file. Needs neither Ray nor torch."""

from pathlib import Path

from pydantic import TypeAdapter

from rinkside_rl.model.policy import Metadata, Policy, Tensors, nest, under
from rinkside_rl.storage import tensor_file

_METADATA = TypeAdapter(Metadata)


def write_policy(
    path: Path, policy: Policy, tensors: Tensors | None = None, **headers: bytes
) -> None:
    """Further tensors and headers make a checkpoint, which therefore opens as a policy too."""
    tensors = nest("policy", policy.weights) | (tensors or {})
    tensor_file.write(path, tensors, policy=_METADATA.dump_json(policy.metadata), **headers)


def read_policy(path: Path) -> Policy:
    return policy_in(*tensor_file.read(path), path)


def policy_in(tensors: Tensors, headers: dict[str, str], path: Path) -> Policy:
    metadata = tensor_file.header(_METADATA, headers, "policy", path)
    return Policy(metadata, under("policy", tensors))
