"""All that a run needs to carry on, and its file."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from rinkside_rl.model.policy import Policy, Tensors, nest, under
from rinkside_rl.storage import tensor_file
from rinkside_rl.storage.policy_file import policy_in, write_policy


@dataclass
class Record:
    """The learner's recent results against one opponent. A draw scores a half."""

    matches: float = 0.0
    score: float = 0.0
    wins: float = 0.0


@dataclass
class LeagueState:
    """Where the league and the curriculum have got to."""

    pool: dict[str, float] = field(default_factory=dict)  # each past policy's rating, oldest first
    records: dict[str, Record] = field(default_factory=dict)
    snapshot_at: int = 0  # steps
    stage: int = 0
    stage_at: int = 0  # steps
    stage_record: Record = field(default_factory=Record)


@dataclass
class Progress:
    updates: int = 0
    seconds: float = 0.0
    standing: LeagueState = field(default_factory=LeagueState)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    policy: Policy
    optimizer: Tensors = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)
    pool: dict[str, Tensors] = field(default_factory=dict)


_PROGRESS = TypeAdapter(Progress)


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    tensors = nest("optimizer", checkpoint.optimizer)
    for name, weights in checkpoint.pool.items():
        tensors |= nest(f"pool/{name}", weights)
    write_policy(
        path, checkpoint.policy, tensors, checkpoint=_PROGRESS.dump_json(checkpoint.progress)
    )


def read_checkpoint(path: Path) -> Checkpoint:
    tensors, metadata = tensor_file.read(path)
    progress = tensor_file.header(_PROGRESS, metadata, "checkpoint", path)
    pool = {name: under(f"pool/{name}", tensors) for name in progress.standing.pool}
    optimizer = under("optimizer", tensors)
    return Checkpoint(policy_in(tensors, metadata, path), optimizer, progress, pool)
