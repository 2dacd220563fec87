"""The numbers of the game. A change to any of them needs a new RULES_VERSION.

Lengths are in cells and times in ticks. The origin is the map's lower left corner, and a
character's position is the point between its feet. Vertical speeds are multiples of 1/128, which
floats add exactly, so a jump rises just as far from any row.
"""

from enum import IntEnum

RULES_VERSION = 1

TICK_RATE = 60  # ticks a second
DECISION_TICKS = 6
SEATS = 2

COLUMNS = 48
ROWS = 24
GRAVITY = 1 / 128  # cells/tick², for characters and shells
MAX_SPEED = 0.625  # cells/tick along an axis: too little to pass through a cell or a character

HALF_WIDTH = 0.3125
HEIGHT = 1.5
WALK_SPEED = 1 / 12  # cells/tick, on the ground and in the air
JUMP_SPEED = 25 * GRAVITY  # rises 2.34 cells
APEX_TICKS = 24
JUMPS = 2  # between landings; stepping off a ledge uses one up

MIN_AIM, MAX_AIM = -60.0, 90.0  # degrees above the horizon, on the rival's side
AIM_SPEED = 1.0  # degrees/tick
MIN_LOAD_TICKS = DECISION_TICKS  # a shorter tap fires nothing
FULL_LOAD_TICKS = 120
MUZZLE_SPEED = 0.6  # cells/tick at full load, which carries 46 cells

MAX_HEALTH = 100
MAX_DAMAGE = 35  # of a direct hit; it falls evenly to 0 at BLAST_RADIUS
BLAST_RADIUS = 3.0
CRATER_RADIUS = 2.0
THROW_SPEED = 0.26  # cells/tick after a direct hit
BOUNCE = 0.4  # the share of a tumbling body's speed that survives a collision
SKID = 0.6  # the same, along the ground that it hits
REST_SPEED = 0.03  # cells/tick
RECOVERY_TICKS = 36

TURN_TICKS = 15 * TICK_RATE
ALLOWANCE = 12.0  # cells that a character may cover sideways in one turn
MIN_DISTANCE = 6  # cells between the characters when a match starts


class Mode(IntEnum):
    """A drill is a single turn, in which one character practises on the other."""

    DUEL = 0
    MOVE_DRILL = 1
    FIRE_DRILL = 2


# By mode. The moving drill has no bazooka, and the firing drill no allowance.
TURN_LENGTHS = (TURN_TICKS, 20 * TICK_RATE, 7 * TICK_RATE)
ALLOWANCES = (ALLOWANCE, 2.0 * COLUMNS, 0.0)


class Stage(IntEnum):
    """The parts of a turn."""

    CONTROL = 0
    FLIGHT = 1
    SETTLING = 2


class Stance(IntEnum):
    STANDING = 0
    AIRBORNE = 1
    TUMBLING = 2
    RECOVERING = 3


class Edge(IntEnum):
    """The ways from one spot of the navigation graph to another."""

    NONE = 0
    WALK = 1
    DROP = 2
    JUMP = 3
    DOUBLE_JUMP = 4


class Bot(IntEnum):
    """The built-in bots, weakest first, by their numbers as a seat's holder."""

    IDLE = 1
    RANDOM = 2
    SCRIPTED = 3


class Stream(IntEnum):
    """What a random number is for."""

    GROUND = 0
    LEDGES = 1
    CRATERS = 2
    PLACES = 3
    RANDOM_BOT = 4
    AIM_ERROR = 5
