"""What an Artillery host declares in the handshake.

No channel has a threshold: a shot's path depends on exactly where its shooter stands.
"""

from rinkside_envs.artillery import rules
from rinkside_proto.table import Channel, Field, GameInfo, counter

SKY = 4 * rules.ROWS  # cells; nothing flies higher
MAX_TURNS = 200


def _whole(name: str, high: int, default: int = 0, low: int = 0) -> Field:
    return Field(name, low, high, whole=True, default=default)


def _point(prefix: str = "") -> tuple[Field, Field]:
    return Field(f"{prefix}x", -1, rules.COLUMNS + 1), Field(f"{prefix}y", 0, SKY)


_BODY = (
    *_point(),
    *(Field(name, -rules.MAX_SPEED, rules.MAX_SPEED) for name in ("vx", "vy")),
    _whole("stance", max(rules.Stance)),
    _whole("jumps_left", rules.JUMPS),
    _whole("jump_held", 1),
    Field("aim", rules.MIN_AIM, rules.MAX_AIM),
)
_TURN = (
    _whole("number", MAX_TURNS),
    _whole("seat", rules.SEATS - 1),
    _whole("stage", max(rules.Stage)),
    counter("tick"),  # of the match
    counter("stage_ticks"),
    Field("allowance", 0, max(rules.ALLOWANCES)),
    _whole("load", rules.FULL_LOAD_TICKS),
)
_SHELL = (
    *_point(),  # where it left
    *(Field(name, -1, 1) for name in ("vx", "vy")),
    counter("flight_ticks"),  # 0 until this turn's shell is fired
)
_ROUTE = (
    _whole("edge", max(rules.Edge)),
    *_point("from_"),
    *_point("to_"),
    Field("distance", 0),
)
_SCORE = (
    _whole("health", rules.MAX_HEALTH),
    *map(counter, ("jumps", "shots", "hits", "damage", "self_damage")),
    Field("closeness", 0, MAX_TURNS),
    Field("progress"),
)
_LIMP = (Field("roll"), _whole("recovery", rules.RECOVERY_TICKS))
_PER_SEAT = (rules.SEATS,)
# A blast ends a stage. With `hurry` the same step may reach that stage again, in a later turn.
_BLAST_SIGNS = (("turn", "stage"), ("turn", "number"))

INFO = GameInfo(
    name="artillery",
    rules_version=rules.RULES_VERSION,
    tick_rate=rules.TICK_RATE,
    decision_ticks=rules.DECISION_TICKS,
    seats=rules.SEATS,
    bots=tuple(bot.name.lower() for bot in rules.Bot),
    channels=(
        Channel(8, "bodies", (*_BODY, *_LIMP), _PER_SEAT),
        Channel(9, "turn", _TURN),
        Channel(10, "shell", _SHELL),
        Channel(11, "route", _ROUTE),
        Channel(12, "score", _SCORE, _PER_SEAT),
        Channel(
            13,
            "terrain",
            (_whole("solid", 1),),
            (rules.COLUMNS, rules.ROWS),
            cell_id=14,
            changes_with=_BLAST_SIGNS,
        ),
    ),
    commands=(Field("walk", -1, 1), _whole("jump", 1), Field("aim", -1, 1), _whole("fire", 1)),
    options=(
        _whole("mode", max(rules.Mode)),
        _whole("distance", rules.COLUMNS - 4, default=36, low=rules.MIN_DISTANCE),
        _whole("turns", MAX_TURNS, default=20, low=1),
        Field("aim_error", 0, 1, default=0.05),
        _whole("hurry", 1),
    ),
)
