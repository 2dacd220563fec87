"""What one player's step costs with 4 seats and with 256, with the default settings.

Run as a host, it is a game of two teams whose players chase a point, die at random and respawn.
"""

import json
import sys
from dataclasses import replace

import numpy as np

from rinkside_envs.external import external_game
from rinkside_envs.host import serve_launcher
from rinkside_proto.table import Board, Channel, End, Field, GameInfo, Records, as_values

SEATS, ROUNDS, SECONDS = (4, 256), 2, 15
INPUTS, LENGTH = 24, 200
DEATH, SPAWN = 0.005, 0.05  # the chances in each step


class Simulation:
    def __init__(self, board: Board) -> None:
        self.hidden: Board = {}
        self._board, self._rng = board, np.random.default_rng(0)
        self._seen, self._acting = (
            as_values(board["observations"])[..., 0],
            board["seats"]["acting"],
        )
        self._steps = np.zeros(len(self._seen))

    def start(self, slots: np.ndarray) -> None:
        self._seen[slots] = self._rng.normal(size=self._seen[slots].shape)
        self._board["rewards"]["closer"][slots] = self._steps[slots] = 0
        self._acting[slots] = 1

    def advance(self, ticks: np.ndarray, commands: Records) -> None:
        end = self._board["match"]["end"]
        running = (ticks > 0) & (end == End.RUNNING)
        alive, offset = self._acting > 0, self._seen[..., :2]
        before = np.abs(offset).sum(-1)
        offset += 0.1 * as_values(commands) * (alive & running[:, None])[..., None]
        self._board["rewards"]["closer"] += before - np.abs(offset).sum(-1)
        changes = self._rng.random(alive.shape) < np.where(alive, DEATH, SPAWN)
        self._steps += running
        end[running & (self._steps >= LENGTH)] = End.FINISHED
        self._acting[:] = (alive ^ changes) & (end == End.RUNNING)[:, None]


def serve(seats: int) -> None:
    channels = (
        Channel(8, "observations", (Field("input"),), (seats, INPUTS)),
        Channel(9, "rewards", (Field("closer"),), (seats,)),
    )
    commands = tuple(Field(axis, -1, 1, whole=True) for axis in "xy")
    teams = tuple(seat % 2 for seat in range(seats))
    info = GameInfo("crowd", 1, 30, 1, seats, (), channels, commands, teams=teams)
    serve_launcher(replace(external_game(info), simulation=Simulation))


def main() -> None:
    from benchmarks.measure import print_table, spread, train

    costs: dict[int, list[float]] = {seats: [] for seats in SEATS}
    for seats in SEATS * ROUNDS:
        command = json.dumps([sys.executable, __file__, str(seats)])
        run = train(f"command={command}", f"stop.seconds={SECONDS}", "exam.matches=0")
        costs[seats].append(1e6 / run.result["steps_per_second"])
    print_table(("Seats", "µs a step"), ((n, spread(own, ".1f")) for n, own in costs.items()))


if __name__ == "__main__":
    serve(int(sys.argv[1])) if sys.argv[1:] else main()
