"""How well Artillery's policies and its scripted bot play, on maps that training never uses.

Trains whichever of the three runs is not yet in the folder. They take their most likely action.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.measure import train_once
from rinkside_envs.artillery import GAME, navigation
from rinkside_envs.artillery.rules import Edge, Mode
from rinkside_envs.artillery.state import terrains_on
from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.launcher import host_command
from rinkside_envs.replay.recording import LocalSimulation
from rinkside_proto.table import Board
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.evaluation.players import contestant, load_player

MAPS = 1_000
SLOTS = np.arange(MAPS, dtype=np.int32)
OWN = SLOTS, SLOTS % 2  # the player's seat in each match
EXPERIMENTS = ("artillery-move", "artillery-fire", "artillery")
AIM_ERRORS = (0, 0.025, 0.05, 0.1)


def play(link, player: str, rival: str, **options: float) -> Board:
    """The board once every match has ended, each in a slot of its own."""
    own = contestant(load_player(player, GAME), GAME)
    evaluate(GAME, link, own, rival, MAPS, options={"hurry": 1, **options})
    return link.board


def routes(played: Board) -> tuple[np.ndarray, np.ndarray]:
    """For each moving drill: the jumps of its A* route, and whether it needs a double jump."""
    local = LocalSimulation(GAME, MAPS)
    for channel in ("match", "seats"):
        local.board[channel][:] = played[channel]
    local.simulation.start(SLOTS)
    jumps, needs_double = np.zeros(MAPS), np.zeros(MAPS, bool)
    for slot, seat in zip(*OWN, strict=True):
        chart, terrain = local.simulation.hidden["charts"][slot], terrains_on(local.board)[slot]
        bodies = local.board["bodies"][slot]
        start, goal = (navigation.spot_under(terrain, bodies[each]) for each in (seat, 1 - seat))
        cost = navigation.search(chart, start, goal, Edge.JUMP.value)
        needs_double[slot] = cost == navigation.UNREACHABLE
        navigation.search(chart, start, goal, Edge.DOUBLE_JUMP.value)
        jumps[slot] = navigation.journey(chart, start).jumps
    return jumps, needs_double


def moving(link, player: str) -> str:
    board = play(link, player, "idle", mode=Mode.MOVE_DRILL)
    reached, (jumps, hard) = board["seats"]["result"][OWN] == 1, routes(board)
    return (
        f"reaches {reached.mean():.1%} of targets, and {reached[hard].mean():.1%} of the "
        f"{hard.sum()} that need a double jump, with "
        f"{board['score']['jumps'][OWN].sum() / jumps.sum():.2f} × the jumps of the A* routes"
    )


def firing(link, player: str, **options: float) -> str:
    score = play(link, player, "idle", mode=Mode.FIRE_DRILL, **options)["score"][OWN]
    return (
        f"fires in {score['shots'].mean():.1%} of turns, damages the target in "
        f"{score['hits'].mean():.1%} and itself in {np.mean(score['self_damage'] > 0):.1%}"
    )


def duelling(link, player: str, rival: str, **options: float) -> str:
    board = play(link, player, rival, **options)
    results, score = board["seats"]["result"][OWN], board["score"]
    own, other = (
        side["hits"].sum() / max(side["shots"].sum(), 1)
        for side in (score[OWN], score[SLOTS, 1 - SLOTS % 2])
    )
    return (
        f"wins {np.mean(results == 1):.1%} against {rival} and draws {np.mean(results == 0):.1%}; "
        f"{own:.1%} of its shots damage their target, and {other:.1%} of its rival's"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("runs/artillery"))
    folder = parser.parse_args().folder
    move, fire, duel = (str(train_once(folder / name, name)) for name in EXPERIMENTS)
    duellists = {"one policy": duel, "split brains": f"move={move},fire={fire}"}
    with connect(Endpoint(host_command("artillery"), MAPS)) as link:
        print("scripted", duelling(link, "scripted", "random"))
        print("scripted", moving(link, "scripted"))
        print("scripted", firing(link, "scripted"))
        print("scripted, aim_error 0:", firing(link, "scripted", aim_error=0))
        print("move", moving(link, move))
        print("fire", firing(link, fire))
        for name, player in duellists.items():
            for error in AIM_ERRORS:
                print(
                    f"{name}, aim_error {error}:",
                    duelling(link, player, "scripted", aim_error=error),
                )


if __name__ == "__main__":
    main()
