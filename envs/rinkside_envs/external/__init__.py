"""Games that describe themselves in the handshake, so that one task serves them all.

Such a host declares two channels with one record per seat. `observations` holds the inputs, and
`rewards` each term's total so far in the match. Of its commands, a whole-number field is a branch
with one choice per number, and any other is an amount between the field's ends.
"""

import functools

import numpy as np

from rinkside_envs.game import Floats, Game, Players, Simulation, Spaces
from rinkside_proto.errors import UserError
from rinkside_proto.table import FLOAT_MAX, Board, Channel, Field, GameInfo, Records

GYM_PREFIX = "gym:"
MAX_CHOICES = 1_024


def external_game(info: GameInfo) -> Game:
    branches, amounts = _split(info.commands)
    for field in branches:
        if field.high - field.low >= MAX_CHOICES:
            raise UserError(f"the action {field.name!r} has more than {MAX_CHOICES:,} choices")
    for field in amounts:
        if field.high - field.low >= FLOAT_MAX:
            raise UserError(f"the action {field.name!r} needs a lowest and a highest value")
    spaces = Spaces(
        version=1,
        observations=_names(info, "observations"),
        actions={f.name: tuple(map(str, range(int(f.low), int(f.high) + 1))) for f in branches},
        amounts=tuple(field.name for field in amounts),
    )
    terms = _names(info, "rewards")
    task, objective = functools.partial(ExternalTask, info), None if terms[1:] else terms[0]
    return Game(info, spaces, dict.fromkeys(terms, 1.0), no_simulation, task, objective=objective)


def no_simulation(board: Board) -> Simulation:
    raise UserError("an external game's rules run in its own process, not in Rinkside")


class ExternalTask:
    """A user's task may extend this one. It is then built from the game, not from its info."""

    def __init__(self, game: Game | GameInfo) -> None:
        info = game.info if isinstance(game, Game) else game
        whole = np.array([field.whole for field in info.commands])
        self._low, self._high = np.array([(field.low, field.high) for field in info.commands]).T
        self._scale = np.where(whole, 1, (self._high - self._low) / 2)
        self._zero = np.where(whole, self._low, self._low + self._scale)
        # A policy puts its branches first, and the game may have declared them in any order.
        self._columns = np.argsort(~whole, kind="stable").argsort()

    def observe(self, board: Board, players: Players, out: Floats) -> None:
        out[:] = _per_seat(board["observations"])[players]

    def tally(self, board: Board, players: Players, out: Floats) -> None:
        out[:] = _per_seat(board["rewards"])[players]

    def command(self, board: Board, players: Players, actions: Floats, out: Records) -> None:
        values = self._zero + self._scale * actions[:, self._columns]
        _per_seat(out)[players] = values.clip(self._low, self._high)


def _split(commands: tuple[Field, ...]) -> tuple[list[Field], list[Field]]:
    return [f for f in commands if f.whole], [f for f in commands if not f.whole]


def _per_seat(records: Records) -> Floats:
    return records.reshape(*records.shape[:2], -1).view(np.float32)


def _names(info: GameInfo, name: str) -> tuple[str, ...]:
    """One name for each of a seat's values in the channel."""
    channel: Channel | None = next((c for c in info.channels if c.name == name), None)
    if channel is None or channel.shape[:1] != (info.seats,):
        raise UserError(f"{info.name} declares no channel {name!r} with one record per seat")
    return tuple(
        "_".join((field.name, *map(str, index)))
        for index in np.ndindex(channel.shape[1:])
        for field in channel.fields
    )
