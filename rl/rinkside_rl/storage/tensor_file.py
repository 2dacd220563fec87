"""The container of policies and checkpoints: one safetensors file with a JSON header.

A file is replaced whole or not at all, and a checksum covers its header and every tensor.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import TypeAdapter, ValidationError

from rinkside_proto.errors import UserError, writing
from rinkside_rl.model.policy import Tensors

# 2 added layer normalisation and the critic's trunk; 3 encoders and memory; 4 roles;
# 5 sliders, limits, calibration and recorded matches
FORMAT = 5
PARTIAL = ".partial"


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with writing(path), partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, tensors: Tensors, **headers: bytes) -> None:
    metadata = {name: header.decode() for name, header in headers.items()}
    metadata["rinkside_format"] = str(FORMAT)
    metadata["sha256"] = _checksum(tensors, metadata)
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read(path: Path) -> tuple[Tensors, dict[str, str]]:
    if not path.is_file():
        raise UserError(f"there is no file {path}")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if "rinkside_format" not in metadata:
                raise UserError(f"{path} is a safetensors file, but not one of Rinkside's")
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise UserError(f"{path} is damaged, or not a Rinkside file: {error}") from error
    if metadata["rinkside_format"] not in map(str, range(1, FORMAT + 1)):
        raise UserError(
            f"{path} has format {metadata['rinkside_format']!r}, and this Rinkside reads up to "
            f"format {FORMAT}; upgrade it"
        )
    if metadata.pop("sha256", None) != _checksum(tensors, metadata):
        raise UserError(f"{path} is damaged: its checksum does not match its contents")
    return tensors, metadata


def header[Header](
    kind: TypeAdapter[Header], metadata: Mapping[str, str], name: str, path: Path
) -> Header:
    try:
        return kind.validate_json(metadata[name])
    except (KeyError, ValidationError) as error:
        raise UserError(f"{path} is a Rinkside file, but holds no {name}") from error


def _checksum(tensors: Tensors, metadata: Mapping[str, str]) -> str:
    digest = hashlib.sha256()
    for name in sorted(metadata):
        digest.update(f"{name}\n{metadata[name]}\n".encode())
    for name in sorted(tensors):
        digest.update(f"{name}\n".encode())
        digest.update(np.ascontiguousarray(tensors[name]).tobytes())
    return digest.hexdigest()
