"""Reads and writes recorded matches, which a run can imitate. Needs neither Ray nor torch."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from rinkside_envs.display_names import listed
from rinkside_envs.game import Game
from rinkside_envs.spaces import Spaces
from rinkside_proto.errors import UserError
from rinkside_rl.model.policy import Tensors, under
from rinkside_rl.storage import tensor_file

SUFFIX = ".safetensors"
HEADER = "demonstrations"


@dataclass(frozen=True)
class Header:
    game: str
    rules_version: int
    player: str
    matches: int
    spaces: dict[str, Spaces]  # of each role that was recorded
    terms: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Demonstrations:
    """Each role's tensors bear its name, and have one row for each decision.

    They are `observations/GROUP`, `actions`, the `terms` that were earned until the next decision,
    and whether it was the player's `last` in its match. One player's match follows another's.
    """

    header: Header
    tensors: Tensors

    def of_role(self, role: str) -> Tensors:
        return under(role, self.tensors)

    @property
    def steps(self) -> int:
        return sum(len(self.of_role(role)["last"]) for role in self.header.spaces)


_HEADER = TypeAdapter(Header)


def check_target(path: Path) -> None:
    """Before anyone plays. A person's matches cannot be played again, so nothing is replaced."""
    if path.suffix != SUFFIX:
        raise UserError(f"recorded matches go into a file that ends in {SUFFIX}, not {path}")
    if path.exists():
        raise UserError(f"{path} exists already; name a new file, as `imitate` takes several")
    path.parent.mkdir(parents=True, exist_ok=True)
    tensor_file.write_atomically(path, b"")
    path.unlink()


def write_demonstrations(path: Path, recorded: Demonstrations) -> None:
    tensor_file.write(path, recorded.tensors, **{HEADER: _HEADER.dump_json(recorded.header)})


def read_demonstrations(path: Path) -> Demonstrations:
    tensors, headers = tensor_file.read(path)
    return Demonstrations(tensor_file.header(_HEADER, headers, HEADER, path), tensors)


def fitting_demonstrations(path: Path, game: Game, roles: Collection[str]) -> Demonstrations:
    """Refuse matches whose observations or actions would mean something else now."""
    header, info = (recorded := read_demonstrations(path)).header, game.info
    if (header.game, header.rules_version) != (info.name, info.rules_version):
        raise UserError(
            f"{path} was recorded in {header.game} with rules version {header.rules_version}, "
            f"but this is {info.name} with rules version {info.rules_version}"
        )
    if not (shared := header.spaces.keys() & roles):
        raise UserError(f"{path} holds only {listed([*header.spaces])}, which is not trained")
    for role in shared:
        was, now = header.spaces[role], game.by_role[role].spaces
        if was != now or _shapes(was) != _shapes(now):
            raise UserError(
                f"{path} was recorded with other observations or actions than "
                f"{role or info.name} has now; record it again"
            )
    return recorded


def _shapes(spaces: Spaces) -> dict[str, tuple[int, ...]]:
    return {name: layout.shape for name, layout in spaces.groups.items()}
