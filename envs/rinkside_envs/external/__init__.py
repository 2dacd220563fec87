"""Games that describe themselves in the handshake, so that one task serves them all.

Such a host declares two channels with one record per seat. `observations` holds the inputs, and
`rewards` each term's total so far in the match. Of its commands, a whole-number field is a branch
with one choice per number, and any other is an amount between the field's ends. Channels of a
`Kind` add grids, entities and a mask. In a game with roles, each may have its own of all these.
"""

import functools
from collections.abc import Callable

import numpy as np

from rinkside_envs.external.declaration import Declaration
from rinkside_envs.game import Floats, Game, Players, Simulation, Spaces
from rinkside_envs.spaces import MASK, Entities, Grid, Groups
from rinkside_proto.errors import UserError
from rinkside_proto.table import (
    FLOAT_MAX,
    Board,
    Channel,
    Field,
    GameInfo,
    Kind,
    Records,
    as_values,
)

GYM_PREFIX, ZOO_PREFIX = "gym:", "pettingzoo:"
PREFIXES = (GYM_PREFIX, ZOO_PREFIX)  # of the games that are Python environments
MAX_CHOICES = 1_024


def external_game(info: GameInfo, describe: Callable[[GameInfo, str], Game] | None = None) -> Game:
    """`describe` gives one role's game, where that is not as the handshake has it."""
    roles = {
        role: (describe or _role_game)(info, role) for role in dict.fromkeys(info.role_of.tolist())
    }
    return Game.of_roles(info, no_simulation, roles) if info.roles else roles[""]


def external_spaces(info: GameInfo, role: str = "") -> Spaces:
    declared = Declaration(info, role)
    branches, amounts = _split(declared.commands)
    for field in branches:
        if field.high - field.low >= MAX_CHOICES:
            raise UserError(f"the action {field.name!r} has more than {MAX_CHOICES:,} choices")
    grids = tuple(
        Grid(c.name, c.shape[1], c.shape[2], _fields(c), c.holds_bytes)
        for c in declared.of_kind(Kind.GRID, "seat, row, column")
    )
    entities = tuple(
        Entities(c.name, c.shape[1], _fields(c)[1:])
        for c in declared.of_kind(Kind.ENTITIES, "seat, entity")
    )
    actions = {f.name: tuple(map(str, range(int(f.low), int(f.high) + 1))) for f in branches}
    masks, choices = declared.of_kind(Kind.MASK, "seat, choice"), sum(map(len, actions.values()))
    if [mask.width // mask.shape[0] for mask in masks] not in ([], [choices]):
        raise UserError(f"{declared.title} should declare one mask, of its {choices} choices")
    return Spaces(
        version=1,
        observations=tuple(name for each in _vectors(declared) for name in _names(declared, each)),
        actions=actions,
        amounts=tuple(field.name for field in amounts),
        grids=grids,
        entities=entities,
        masked=bool(masks),
        unbounded=tuple(field.name for field in amounts if _is_unbounded(field)),
    )


def no_simulation(board: Board) -> Simulation:
    raise UserError("an external game's rules run in its own process, not in Rinkside")


class ExternalTask:
    """A user's task may extend this one. It is then built from the game, not from its info."""

    def __init__(self, game: Game | GameInfo, role: str = "") -> None:
        info, role = (game.info, game.role) if isinstance(game, Game) else (game, role)
        self._declared = declared = Declaration(info, role)
        commands = declared.commands
        whole = np.array([field.whole for field in commands])
        self._low, self._high = np.array([(field.low, field.high) for field in commands]).T
        self._zero, self._scale = np.array([_mapping(field) for field in commands]).T
        self._vectors = [channel.name for channel in _vectors(declared)]
        groups = (c for c in declared.channels if c.kind in (Kind.GRID, Kind.ENTITIES, Kind.MASK))
        self._groups = {MASK if c.kind == Kind.MASK else c.name: c.name for c in groups}
        # A policy puts its branches first, and the game may have declared them in any order.
        self._columns = np.argsort(~whole, kind="stable").argsort()

    def observe(self, board: Board, players: Players, out: Floats) -> None:
        if parts := [self._read(board, name, players) for name in self._vectors]:
            out[:] = np.concatenate(parts, axis=1) if parts[1:] else parts[0]

    def observe_groups(self, board: Board, players: Players, out: Groups) -> None:
        for name in out.keys() & self._groups.keys():
            out[name][:] = self._read(board, self._groups[name], players).reshape(out[name].shape)

    def tally(self, board: Board, players: Players, out: Floats) -> None:
        out[:] = self._read(board, "rewards", players)

    def command(self, board: Board, players: Players, actions: Floats, out: Records) -> None:
        values = (self._zero + self._scale * actions[:, self._columns]).clip(self._low, self._high)
        records, (slots, seats) = _per_seat(out), players
        if len(self._columns) == records.shape[2]:
            records[slots, seats] = values
        else:  # the other columns are other roles'
            records[slots[:, None], seats[:, None], self._declared.columns] = values

    def actions_of(self, players: Players, commands: Records) -> Floats:
        """The actions from which `command` would make these players' commands."""
        values = _per_seat(commands)[players][:, self._declared.columns]
        actions = np.empty_like(values)
        actions[:, self._columns] = (values - self._zero) / np.where(self._scale, self._scale, 1)
        return actions

    def _read(self, board: Board, channel: str, players: Players) -> Floats:
        declared = self._declared
        return _per_seat(board[declared.full_name(channel)])[declared.rows(channel, players)]


def _role_game(info: GameInfo, role: str) -> Game:
    declared, spaces = Declaration(info, role), external_spaces(info, role)
    rewards = next((channel for channel in declared.channels if channel.name == "rewards"), None)
    if not (spaces.size and rewards):
        raise _undeclared(declared, "rewards" if spaces.size else "observations")
    terms = _names(declared, rewards)
    task, objective = functools.partial(ExternalTask, info, role), None if terms[1:] else terms[0]
    ranges = {field.name: (field.low, field.high) for field in _split(declared.commands)[1]}
    weights = dict.fromkeys(terms, 1.0)
    return Game(info, spaces, weights, no_simulation, task, objective=objective, ranges=ranges)


def _split(commands: list[Field]) -> tuple[list[Field], list[Field]]:
    return [f for f in commands if f.whole], [f for f in commands if not f.whole]


def _is_unbounded(field: Field) -> bool:
    return max(-field.low, field.high) >= FLOAT_MAX or field.high - field.low >= FLOAT_MAX


def _mapping(field: Field) -> tuple[float, float]:
    """The command for an action of 0, and its change for each 1 more."""
    if field.whole:
        return field.low, 1
    if _is_unbounded(field):
        return min(max(0, field.low), field.high), 1
    return field.low + (half := (field.high - field.low) / 2), half


def _fields(channel: Channel) -> tuple[str, ...]:
    return tuple(field.name for field in channel.fields)


def _per_seat(records: Records) -> Floats:
    return as_values(records).reshape(*records.shape[:2], -1)


def _vectors(declared: Declaration) -> list[Channel]:
    """The channels that make up the flat list."""
    return [
        channel
        for channel in declared.channels
        if (channel.kind, channel.name) == (Kind.STATE, "observations")
        or channel.kind == Kind.VECTOR
    ]


def _undeclared(declared: Declaration, name: str) -> UserError:
    return UserError(f"{declared.title} declares no channel {name!r} with one record per seat")


def _names(declared: Declaration, channel: Channel) -> tuple[str, ...]:
    """One name for each of a seat's values in the channel."""
    if not declared.is_per_seat(channel):
        raise _undeclared(declared, channel.name)
    return tuple(
        "_".join((field.name, *map(str, index)))
        for index in np.ndindex(channel.shape[1:])
        for field in channel.fields
    )
