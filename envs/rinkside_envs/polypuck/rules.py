"""The numbers of the game. A change to any of them needs a new RULES_VERSION.

Lengths are in cells. The origin is the centre spot, so mirroring the arena only flips the sign of
x, which is exact. Seat 0 defends the goal at x = -16. Cell [0, 0] has its low corner at (-16, -9).
Seats 0 and 1 are a pair of rivals, and doubles adds seats 2 and 3 as a second pair.
"""

from enum import IntEnum

RULES_VERSION = 1

TICK_RATE = 60  # ticks a second
DECISION_TICKS = 6
SIDES = 2

COLUMNS = 32
ROWS = 18
HALF_LENGTH = COLUMNS // 2
HALF_WIDTH = ROWS // 2

MAX_HEALTH = 5
MAX_BLOCK_COLUMNS = 8
DOUBLES_HOME_Y = 4.0  # cells to either side of the middle, where teammates start
HOME_GAP = 2.0  # cells from the front of a whole wall to the home line

PADDLE_RADIUS = 0.8
PADDLE_SPEED = 6.0  # cells/s

PUCK_RADIUS = 0.4
PUCK_MIN_SPEED = 12.0  # cells/s, the floor when a match starts
PUCK_MAX_SPEED = 30.0  # cells/s: half a cell a tick, too little to jump a block or a paddle
FLOOR_RISE = 0.1  # cells/s gained by the floor each second
PUCK_DRAG = 2.0  # cells/s lost each second, down to the floor
MIN_HEADWAY = 0.5  # the least share of the puck's speed that points at a goal
SPEED_PER_DAMAGE = 9.0  # cells/s for each point of damage that the puck does
SERVE_SPREAD = 0.6  # the steepest serve's slope

DASH_BOOST = 2.2  # × the paddle's speed
DASH_TICKS = 15
DASH_COOLDOWN_TICKS = 120

FIREBALL_RADIUS = 0.3
FIREBALL_SPEED = 20.0  # cells/s
FIREBALL_DAMAGE = 2
FIREBALL_COOLDOWN_TICKS = 300  # longer than a flight, so a seat has one fireball at most

# Streams of random numbers. The random bot has one for each seat.
MAP, SERVE_SIDE, SERVE_SLOPE, RANDOM_BOT = range(4)


class Ability(IntEnum):
    NONE = 0
    DASH = 1
    FIREBALL = 2


class Mood(IntEnum):
    """How safe a side is."""

    SAFE = 0
    WARY = 1
    DESPERATE = 2


class Bot(IntEnum):
    """The built-in bots, weakest first, by their numbers as a seat's holder."""

    IDLE = 1
    RANDOM = 2
    CHASER = 3
    KEEPER = 4
    GOAP = 5
