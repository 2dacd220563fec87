"""Notes what an environment's players see, do and earn, as matches that a run can imitate."""

from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Self

import numpy as np

from rinkside_envs.env import Env
from rinkside_envs.game import Floats, Game, Players
from rinkside_envs.observer import observe_groups
from rinkside_proto import Link
from rinkside_proto.errors import UserError
from rinkside_proto.table import GameInfo, Records
from rinkside_rl.evaluation.action_labels import ActionLabels
from rinkside_rl.model.policy import Tensors, nest
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.storage.demonstration_file import (
    Demonstrations,
    Header,
    check_target,
    write_demonstrations,
)

MAX_BYTES = 2**30


class Demonstrator:
    """Call `note` after every step. It saves when its block is left, however that happens.

    `given` reads the commands that were in force during the last step. The `scripted` roles are
    left out.
    """

    def __init__(
        self,
        game: Game,
        file: Path,
        player: str,
        given: Callable[[Link], Records] = lambda link: link.commands,
        scripted: Collection[str] = (),
    ) -> None:
        check_target(file)
        self.recorded: Demonstrations | None = None
        self._game, self._file, self._player, self._given = game, file, player, given
        self._roles = {
            name: _RoleRecord(own) for name, own in game.by_role.items() if name not in scripted
        }
        self._tapped: Records | None = None
        self._due = 0  # in real time, the frame of the next decision

    def note(self, env: Env) -> None:
        link, commands = env.link, self._given(env.link)
        if link.realtime:
            commands = self._tapped = _with_taps(commands, self._tapped, link.game)
            if link.frame < self._due and not env.end.any():
                return
            self._due, self._tapped = link.frame + link.game.decision_ticks, None
        for role in env.roles.keys() & self._roles.keys():
            self._roles[role].note(env, role, commands)
        if sum(role.bytes for role in self._roles.values()) > MAX_BYTES:
            raise UserError(f"a file holds 1 GiB of matches; those so far are in {self._file}")

    def describe(self) -> str:
        if not self.recorded:
            return "nobody made a decision, so nothing was saved"
        steps, matches = self.recorded.steps, self.recorded.header.matches
        return f"saved {steps:,} decisions from {matches:,} matches in {self._file}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        game, roles = self._game, {name: own for name, own in self._roles.items() if own.matches}
        if roles:
            spaces = {role: game.by_role[role].spaces for role in roles}
            matches = len(set().union(*(own.matches for own in roles.values())))
            identity = game.info.name, game.info.rules_version
            header = Header(*identity, self._player, matches, spaces, tuple(game.rewards))
            tensors = {
                k: v for role, own in roles.items() for k, v in nest(role, own.tensors()).items()
            }
            if (
                not any(
                    np.ptp(own, axis=0).any() for k, own in tensors.items() if k.endswith("actions")
                )
                and not failure
            ):
                raise UserError(
                    "every recorded decision was the same, so nothing was saved. "
                    "In Godot, a bot or a person's input has to act through the arena's obey()"
                )
            self.recorded = Demonstrations(header, tensors)
            write_demonstrations(self._file, self.recorded)


def _with_taps(commands: Records, earlier: Records | None, info: GameInfo) -> Records:
    """A button that was down at any frame since the last decision counts as pressed."""
    merged = commands.copy()
    if earlier is not None:
        for name, default in ((each.name, each.default) for each in info.commands if each.whole):
            np.copyto(merged[name], earlier[name], where=merged[name] == default)
    return merged


class _RoleRecord:
    def __init__(self, game: Game) -> None:
        self.bytes = 0
        self.matches: set[tuple[int, int]] = set()  # each one's slot and number
        self._game, self._task = game, game.task()
        self._labels = ActionLabels(self._task, game.spaces, game.info.command_channels[-1])
        self._columns: dict[str, list[np.ndarray]] = defaultdict(list)
        self._pending: tuple[Tensors, Callable[[Records], Floats]] | None = None
        self._totals: dict[tuple[int, int], Floats] = {}  # the latest, by row and match number

    def note(self, env: Env, role: str, commands: Records) -> None:
        if self._pending:
            step, label = self._pending
            for name, values in (step | {"actions": label(commands)}).items():
                self._columns[name].append(values)
                self.bytes += values.nbytes
            self.matches.update(zip(step["slots"].tolist(), step["numbers"].tolist(), strict=True))
        rows = np.arange(env.size)[env.roles[role].rows]
        numbers = env.link.board["match"]["number"][env.players.slots[rows]].astype(int)
        keys = zip(rows.tolist(), numbers.tolist(), strict=True)
        self._totals.update(zip(keys, env.totals[rows], strict=True))
        acting = env.acting[rows]
        self._pending = self._look(env, rows[acting], numbers[acting]) if acting.any() else None

    def tensors(self) -> Tensors:
        columns = {name: np.concatenate(parts) for name, parts in self._columns.items()}
        order = np.lexsort((columns["numbers"], columns["rows"]))
        tensors = {name: values[order] for name, values in columns.items()}
        _, rows, numbers, totals = map(tensors.pop, ("slots", "rows", "numbers", "totals"))
        last = (np.diff(rows, append=-1) != 0) | (np.diff(numbers, append=-1) != 0)
        later = np.roll(totals, -1, axis=0)
        later[last] = [self._totals[key] for key in zip(rows[last], numbers[last], strict=True)]
        return tensors | {"terms": later - totals, "last": last}

    def _look(
        self, env: Env, rows: np.ndarray, numbers: np.ndarray
    ) -> tuple[Tensors, Callable[[Records], Floats]]:
        board, spaces = env.link.board, self._game.spaces
        players = Players(env.players.slots[rows], env.players.seats[rows])
        observe_groups(self._task, spaces, board, players, seen := spaces.allocate(len(rows)))
        if spaces.observations:
            seen[INPUTS] = np.empty((len(rows), len(spaces.observations)), np.float32)
            self._task.observe(board, players, seen[INPUTS])
        step = {
            "slots": players.slots,
            "rows": rows,
            "numbers": numbers,
            "totals": env.totals[rows],
        }
        return step | nest("observations", seen), self._labels.prepare(board, players)
