"""What a policy sees, earns and does. The arena is mirrored, so one policy plays either side."""

from rinkside_envs.game import Floats, Ints, Players
from rinkside_envs.jit import jit
from rinkside_envs.polypuck.observation import observe
from rinkside_envs.polypuck.rules import DECISION_TICKS, SIDES
from rinkside_envs.polypuck.sight import Point, Sight, crossing, facing, look, write_command
from rinkside_envs.polypuck.spaces import OFFSETS, Anchor
from rinkside_envs.polypuck.state import Matches, match_in, matches_on
from rinkside_proto.table import Board, Records

# How far an offset goes from each anchor, in cells. From the paddle it is as far as a dash goes
# in one decision. Across the puck's path it is short, to choose where on the paddle the puck lands.
OFFSET_SIZES = (Point(1.5, 1.5), Point(0.8, 0.5), Point(2.5, 0.3), Point(3.0, 3.0))
FRONT_DEPTH = 2.5  # cells from the home line to the line on which the crossing is met
SQUARE_DEPTH = 0.55  # a paddle that covers the crossing this far behind it returns the puck level

_DIRECTIONS = tuple(OFFSETS.values())


class PolyPuckTask:
    def observe(self, board: Board, players: Players, out: Floats) -> None:
        observe(matches_on(board), players.slots, players.seats, out)

    def tally(self, board: Board, players: Players, out: Floats) -> None:
        _tally(matches_on(board), players.slots, players.seats, out)

    def command(self, board: Board, players: Players, actions: Floats, out: Records) -> None:
        _command(matches_on(board), players.slots, players.seats, actions, out)


@jit
def _tally(matches: Matches, slots: Ints, seats: Ints, out: Floats) -> None:
    for player in range(len(slots)):
        pair, seat = divmod(int(seats[player]), SIDES)
        match = match_in(matches, int(slots[player]), pair)
        own, rival, clock = match.score[seat], match.score[1 - seat], match.clock
        out[player, 0] = facing(seat) * (clock.right_ticks - clock.left_ticks) / DECISION_TICKS
        out[player, 1] = own.damage
        out[player, 2] = rival.damage
        out[player, 3] = own.goals - rival.goals
        out[player, 4] = match.seats[seat].result
        out[player, 5] = own.touches
        if out.shape[1] > 7:  # a user's task may ask for only the first six
            out[player, 6], out[player, 7] = match.uses[seat].dashes, match.uses[seat].fireballs


@jit
def _command(matches: Matches, slots: Ints, seats: Ints, actions: Floats, out: Records) -> None:
    for player in range(len(slots)):
        slot, (pair, seat) = int(slots[player]), divmod(int(seats[player]), SIDES)
        sight = look(match_in(matches, slot, pair), seat)
        target = _target(sight, int(actions[player, 0]), int(actions[player, 1]))
        write_command(out[slot, seats[player]], seat, target, int(actions[player, 2]))


@jit
def _target(sight: Sight, anchor: int, offset: int) -> Point:
    size, (forward, up) = OFFSET_SIZES[anchor], _DIRECTIONS[offset]
    origin = Point(sight.home_x, sight.home_y)
    if anchor == Anchor.SELF:
        origin = sight.paddle
    elif anchor == Anchor.PUCK:
        origin = sight.puck
    elif anchor == Anchor.CROSSING:  # forward and back move along the puck's path
        line_x = sight.home_x + FRONT_DEPTH
        origin = Point(line_x, crossing(sight, line_x + forward * size.x - SQUARE_DEPTH).y)
    return Point(origin.x + forward * size.x, origin.y + up * size.y)
