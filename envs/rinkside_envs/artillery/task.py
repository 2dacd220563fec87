"""What a policy sees, earns and does. The map is mirrored, so its rival is always ahead."""

import numpy as np

from rinkside_envs.artillery.body import facing
from rinkside_envs.artillery.observation import observe, phase_of
from rinkside_envs.artillery.spaces import Phase
from rinkside_envs.artillery.state import Matches, match_in, matches_on
from rinkside_envs.game import Floats, Ints, Players
from rinkside_envs.jit import jit
from rinkside_proto.table import Board, Records


class ArtilleryTask:
    def observe(self, board: Board, players: Players, out: Floats) -> None:
        observe(matches_on(board), players.slots, players.seats, out)

    def tally(self, board: Board, players: Players, out: Floats) -> None:
        _tally(matches_on(board), players.slots, players.seats, out)

    def command(self, board: Board, players: Players, actions: Floats, out: Records) -> None:
        _command(matches_on(board), players.slots, players.seats, actions, out)

    def phase(self, board: Board, players: Players) -> Ints:
        phases = np.empty(len(players.slots), np.int32)
        _phase(matches_on(board), players.slots, players.seats, phases)
        return phases


@jit
def _tally(matches: Matches, slots: Ints, seats: Ints, out: Floats) -> None:
    for player in range(len(slots)):
        slot, seat = slots[player], seats[player]
        own = matches.score[slot, seat]
        out[player, 0] = own.progress
        out[player, 1] = own.jumps
        out[player, 2] = own.damage
        out[player, 3] = own.closeness
        out[player, 4] = own.self_damage
        out[player, 5] = own.shots
        out[player, 6] = matches.score[slot, 1 - seat].damage
        out[player, 7] = matches.seats[slot, seat].result


@jit
def _command(matches: Matches, slots: Ints, seats: Ints, actions: Floats, out: Records) -> None:
    """Only the phase's own controls count, so a brain's untrained outputs do nothing."""
    for player in range(len(slots)):
        slot, seat = int(slots[player]), int(seats[player])
        match, command = match_in(matches, slot), out[slot, seat]
        command.walk = command.jump = command.aim = command.fire = 0
        if not match.seats[seat].acting:
            continue
        if phase_of(match, seat) == Phase.MOVE.value:
            side = facing(match.bodies[seat], match.bodies[1 - seat])
            command.walk, command.jump = side * (actions[player, 0] - 1), actions[player, 1]
        else:
            command.aim, command.fire = actions[player, 2] - 1, actions[player, 3]


@jit
def _phase(matches: Matches, slots: Ints, seats: Ints, out: Ints) -> None:
    for player in range(len(slots)):
        out[player] = phase_of(match_in(matches, int(slots[player])), int(seats[player]))
