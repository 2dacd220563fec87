"""What a PolyPuck host declares in the handshake.

A row is resent whole, so fields share a channel only if they change about equally often.
"""

from rinkside_envs.polypuck import rules
from rinkside_proto.table import Channel, Field, GameInfo, counter

MOTION_THRESHOLD = 0.01  # cells, or cells/s
COMMAND_RANGE = 1000.0  # cells; the rules clamp a desired position to the seat's half
MAX_GOALS = 99
MAX_SECONDS = 3600

_POSITION = (
    Field("x", -rules.HALF_LENGTH, rules.HALF_LENGTH),
    Field("y", -rules.HALF_WIDTH, rules.HALF_WIDTH),
)
_VELOCITY = tuple(Field(name, -rules.PUCK_MAX_SPEED, rules.PUCK_MAX_SPEED) for name in ("vx", "vy"))
_FLYING = Field("flying", 0, 1, whole=True)
_GOALS = Field("goals", 0, MAX_GOALS, whole=True)
_HEALTH = Field("health", 0, rules.MAX_HEALTH, whole=True)


def _info(name: str, pairs: int) -> GameInfo:
    seats = rules.SIDES * pairs
    return GameInfo(
        name=name,
        rules_version=rules.RULES_VERSION,
        tick_rate=rules.TICK_RATE,
        decision_ticks=rules.DECISION_TICKS,
        seats=seats,
        teams=tuple(seat % rules.SIDES for seat in range(seats)) if pairs > 1 else (),
        bots=tuple(bot.name.lower() for bot in rules.Bot),
        channels=(
            Channel(8, "puck", (*_POSITION, *_VELOCITY), threshold=MOTION_THRESHOLD),
            Channel(9, "paddles", _POSITION, (seats,), MOTION_THRESHOLD),
            Channel(10, "fireballs", (*_POSITION, _FLYING), (seats,), MOTION_THRESHOLD),
            Channel(11, "clock", (counter("tick"), counter("left_ticks"), counter("right_ticks"))),
            Channel(12, "ready_at", (counter("dash"), counter("fireball")), (seats,)),
            Channel(13, "score", (_GOALS, counter("damage"), counter("touches")), (rules.SIDES,)),
            Channel(14, "moods", (Field("mood", 0, max(rules.Mood), whole=True),), (rules.SIDES,)),
            Channel(
                15,
                "blocks",
                (_HEALTH,),
                (rules.ROWS, rules.COLUMNS),
                cell_id=16,
                changes_with=(("score", "damage"),),
            ),
            Channel(17, "uses", (counter("dashes"), counter("fireballs")), (seats,)),
        ),
        commands=(
            Field("x", -COMMAND_RANGE, COMMAND_RANGE),
            Field("y", -COMMAND_RANGE, COMMAND_RANGE),
            Field("ability", 0, max(rules.Ability), whole=True),
        ),
        options=(
            Field("goals_to_win", 1, MAX_GOALS, whole=True, default=3),
            Field("seconds", 1, MAX_SECONDS, whole=True, default=120),
            Field("block_columns", 0, rules.MAX_BLOCK_COLUMNS, whole=True, default=4),
        ),
    )


INFO, DOUBLES_INFO = _info("polypuck", 1), _info("polypuck-doubles", 2)
