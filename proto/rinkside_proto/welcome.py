"""The first thing that a host tells a client, and the checks that make it safe to act on."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rinkside_proto import limits
from rinkside_proto import link_pb2 as pb
from rinkside_proto.errors import ProtocolError
from rinkside_proto.table import FIRST_GAME_CHANNEL, FLOAT_MAX, Channel, Field, GameInfo, Kind
from rinkside_proto.wire import printable

_ROLE = re.compile(rf"\w[\w-]{{0,{limits.MAX_ROLE_LENGTH - 1}}}")
_NAME = re.compile(rf"({_ROLE.pattern}/)?\w[\w .:/-]{{0,{limits.MAX_NAME_LENGTH - 1}}}")


@dataclass(frozen=True)
class Welcome:
    game: GameInfo
    matches: int
    realtime: bool
    seats: tuple[int, ...]  # the ones that this client holds
    datagram_bytes: int

    def to_message(self) -> pb.Welcome:
        fields = dataclasses.asdict(self)
        for channel in fields["game"]["channels"]:
            del channel["changes_with"]
        return pb.Welcome(**fields)

    @classmethod
    def from_message(cls, message: pb.Welcome) -> Welcome:
        game = _game(message.game)
        check_game(game, message.matches)
        _distinct("seat", message.seats)
        for seat in message.seats:
            _within("a seat's number", seat, 0, game.seats - 1)
        _within(
            "the datagram size",
            message.datagram_bytes,
            limits.NETWORK_DATAGRAM_BYTES,
            limits.LOOPBACK_DATAGRAM_BYTES,
        )
        seats = tuple(message.seats)
        return cls(game, message.matches, message.realtime, seats, message.datagram_bytes)


def check_game(game: GameInfo, matches: int) -> None:
    """Raise ProtocolError, with the cause, unless the link can carry this many such matches."""
    _within("the number of matches", matches, 1, limits.MAX_MATCHES)
    _within("the number of seats", game.seats, 1, limits.MAX_SEATS)
    _within("the tick rate", game.tick_rate, 1, limits.MAX_TICK_RATE)
    _within("the ticks in a decision", game.decision_ticks, 1, limits.MAX_DECISION_TICKS)
    _within("the number of bots", len(game.bots), 0, limits.MAX_BOTS)
    _within("the number of channels", len(game.channels), 1, limits.MAX_CHANNELS)
    _names("game", [game.name])
    _names("bot", game.bots)
    _check_seats(game)
    _names("channel", [channel.name for channel in game.state_channels])
    ids = [channel.id for channel in game.channels]
    ids += [channel.cell_id for channel in game.channels if channel.cell_id]
    _distinct("channel id", ids)
    _within("a game's lowest channel id", min(ids), FIRST_GAME_CHANNEL, limits.MAX_WHOLE_NUMBER)
    channels = (*game.state_channels, *game.command_channels)
    for channel in channels:
        _check_channel(channel)
    plain = {(c.name, f.name) for c in game.state_channels if not c.cell_id for f in c.fields}
    for channel in game.channels:
        if not plain.issuperset(channel.changes_with):
            raise ProtocolError(
                f"{channel.name!r} changes with {channel.changes_with!r}, but that should be "
                "(channel, field) pairs, of channels that are not sparse"
            )
    for field in (*game.commands, *game.options):  # a client starts by sending these
        _within(f"the default of {field.name!r}", field.default, field.low, field.high)
        if field.whole and field.default % 1:
            raise ProtocolError(f"the default of {field.name!r} is not a whole number")
    floats = matches * sum(1 + channel.floats for channel in channels)
    _within("the number of values in all matches", floats, 1, limits.MAX_STATE_FLOATS)


def _check_seats(game: GameInfo) -> None:
    for kind, declared in (("teams", game.teams), ("roles", game.roles)):
        if len(declared) not in (0, game.seats):
            raise ProtocolError(
                f"the game lists {len(declared):,} {kind}, but should list one for each of its "
                f"{game.seats} seats"
            )
    for team in game.teams:
        _within("a team's number", team, 0, limits.MAX_WHOLE_NUMBER)
    _within("the number of roles", len(set(game.roles)), 0, limits.MAX_ROLES)
    for role in game.roles:
        if not _ROLE.fullmatch(role):
            raise ProtocolError(
                f"the role {printable(role)!r} is not 1 to {limits.MAX_ROLE_LENGTH} letters, "
                "digits, _ and -"
            )
    places = [(c.shape, len(c.fields)) for c in game.channels if c.kind == Kind.PLACES]
    if places not in ([], [((game.seats,), 1)]):
        raise ProtocolError("the places should be one channel, with one value for each seat")


def _check_channel(channel: Channel) -> None:
    of = f"of channel {channel.name!r}"
    _within(f"the number of dimensions {of}", len(channel.shape), 0, limits.MAX_DIMENSIONS)
    _within(f"the width {of}", channel.floats, 1, limits.MAX_WIDTH)
    _within(f"the threshold {of}", channel.threshold, 0, FLOAT_MAX)
    if channel.holds_bytes and (channel.threshold or channel.cell_id):
        raise ProtocolError(f"channel {channel.name!r} holds bytes, which are always sent whole")
    most_fields = 1 if channel.cell_id else limits.MAX_FIELDS
    _within(f"the number of fields {of}", len(channel.fields), 1, most_fields)
    _names("field", [field.name for field in channel.fields])
    for field in channel.fields:
        _within(f"the low end of {field.name!r} {of}", field.low, -FLOAT_MAX, FLOAT_MAX)
        _within(f"the high end of {field.name!r} {of}", field.high, field.low, FLOAT_MAX)
        _within(f"the default of {field.name!r} {of}", field.default, -FLOAT_MAX, FLOAT_MAX)


def _within(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ProtocolError(f"{what} is {value:,}, but must be from {low:,} to {high:,}")


def _names(kind: str, names: Sequence[str]) -> None:
    for name in names:
        if not _NAME.fullmatch(name):
            raise ProtocolError(
                f"the {kind} name {printable(name)!r} is not 1 to {limits.MAX_NAME_LENGTH} "
                "letters, digits, spaces and _.:/-"
            )
    _distinct(f"{kind} name", names)


def _distinct(kind: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ProtocolError(f"the {kind} {value!r} is used twice")


def _game(game: pb.Game) -> GameInfo:
    return GameInfo(
        name=game.name,
        rules_version=game.rules_version,
        tick_rate=game.tick_rate,
        decision_ticks=game.decision_ticks,
        seats=game.seats,
        bots=tuple(game.bots),
        channels=tuple(map(_channel, game.channels)),
        commands=_fields(game.commands),
        options=_fields(game.options),
        teams=tuple(game.teams),
        roles=tuple(game.roles),
    )


def _channel(message: pb.Channel) -> Channel:
    _within(f"the kind of channel {printable(message.name)!r}", message.kind, 0, max(Kind))
    return Channel(
        message.id,
        message.name,
        _fields(message.fields),
        tuple(message.shape),
        message.threshold,
        message.cell_id,
        kind=Kind(message.kind),
        holds_bytes=message.holds_bytes,
    )


def _fields(fields: Iterable[pb.Field]) -> tuple[Field, ...]:
    return tuple(Field(f.name, f.low, f.high, f.whole, f.default) for f in fields)
