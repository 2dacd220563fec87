import math
from dataclasses import replace

import pytest

from rinkside_proto import ProtocolError, limits
from rinkside_proto.table import Channel, Field
from rinkside_proto.welcome import Welcome, check_game
from tests.support.toy import INFO

WELCOME = Welcome(INFO, matches=1, realtime=False, seats=(0,), datagram_bytes=1_200)
X = (Field("x"),)


def welcome(**changes):
    return replace(WELCOME, **changes)


def game(**changes):
    return welcome(game=replace(INFO, **changes))


def channel(fields=X, **settings):
    return game(channels=(Channel(8, "only", fields, **settings),))


def received(sent):
    return Welcome.from_message(sent.to_message())


def names(count):
    return tuple(f"n{number}" for number in range(count))


def channels(count):
    return tuple(Channel(8 + at, name, X) for at, name in enumerate(names(count)))


LIMITS = {
    "MAX_MATCHES": lambda n: welcome(matches=n),
    "LOOPBACK_DATAGRAM_BYTES": lambda n: welcome(datagram_bytes=n),
    "MAX_SEATS": lambda n: game(seats=n),
    "MAX_ROLES": lambda n: game(seats=n, roles=names(n)),
    "MAX_ROLE_LENGTH": lambda n: game(roles=("a", "x" * n)),
    "MAX_TICK_RATE": lambda n: game(tick_rate=n),
    "MAX_DECISION_TICKS": lambda n: game(decision_ticks=n),
    "MAX_BOTS": lambda n: game(bots=names(n)),
    "MAX_NAME_LENGTH": lambda n: game(name="x" * n),
    "MAX_CHANNELS": lambda n: game(channels=channels(n)),
    "MAX_FIELDS": lambda n: channel(tuple(map(Field, names(n)))),
    "MAX_DIMENSIONS": lambda n: channel(shape=(1,) * n),
    "MAX_WIDTH": lambda n: channel(shape=(n,)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_allowed_and_one_more_is_not(name):
    limit, build = getattr(limits, name), LIMITS[name]
    assert received(build(limit)) == build(limit)
    with pytest.raises(ProtocolError, match=f"{limit:,}"):
        received(build(limit + 1))


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (replace(channel(shape=(1_000,)), matches=12_000), "values in all matches"),
        (welcome(matches=0), "number of matches"),
        (welcome(seats=(2,)), "seat's number"),
        (welcome(seats=(0, 0)), "used twice"),
        (welcome(datagram_bytes=1_199), "datagram size"),
        (game(teams=(0, 1, 0)), "lists 3 teams, but should list one for each of its 2 seats"),
        (game(roles=("a",)), "lists 1 roles"),
        (game(roles=("a", "../b")), "the role '../b' is not"),
        (game(tick_rate=math.nan), "tick rate"),
        (game(name="\x1b[2J"), r"'\?\[2J'"),
        (game(commands=()), "width of channel 'commands'"),
        (game(commands=(Field("gear", 1, 5),)), "default of 'gear'"),
        (game(options=(Field("laps", whole=True, default=0.5),)), "default of 'laps'"),
        (game(options=(Field("seed"),)), "'seed' is used twice"),
        (game(channels=(Channel(7, "low", X),)), "lowest channel id"),
        (game(channels=(Channel(8, "match", X),)), "'match' is used twice"),
        (channel(cell_id=8), "id 8 is used twice"),
        (channel((Field("x"), Field("y")), cell_id=9), "number of fields"),
        (channel(shape=(0,)), "width"),
        (channel(threshold=-1), "threshold"),
        (channel((Field("x", 1, 0),)), "high end"),
        (channel((Field("x", -math.inf),)), "low end"),
    ],
)
def test_a_bad_welcome_is_named(sent, message):
    with pytest.raises(ProtocolError, match=message):
        received(sent)


def test_a_grid_can_change_only_with_a_field_that_exists():
    check_game(channel(cell_id=9, changes_with=(("match", "end"),)).game, matches=1)
    for wrong in ("match", ("match", "end"), (("match", "en"),)):
        with pytest.raises(ProtocolError, match=r"should be \(channel, field\) pairs"):
            check_game(channel(cell_id=9, changes_with=wrong).game, matches=1)
