"""How PolyPuck's built-in bots do against each other, as a Markdown table, and their ratings.

Match n has seed n, the first bot takes the seats in turn, and every match is played to its end.
"""

import argparse
import itertools

import numpy as np

from rinkside_envs.polypuck import GAME
from rinkside_proto.table import Board, End, new_board
from rinkside_rl.rollout.ratings import BASE, Pairing, fit_ratings

_BOTS = GAME.info.bots[::-1]  # strongest first
PAIRINGS = (*itertools.combinations(_BOTS, 2), ("goap", "goap"), ("keeper", "keeper"))


def play(bot: str, rival: str, matches: int) -> Board:
    """The board once all matches have ended. `bot` sits on seat `slot % 2`."""
    info, slots = GAME.info, np.arange(matches, dtype=np.int32)
    board = new_board(info.state_channels, matches)
    board["match"]["seed"] = slots
    board["seats"]["holder"] = info.holder(rival)
    board["seats"]["holder"][slots, slots % 2] = info.holder(bot)
    simulation = GAME.simulation(board)
    simulation.start(slots)
    commands = new_board(info.command_channels, matches)["commands"]
    second = np.full(matches, info.tick_rate, np.int32)
    while (board["match"]["end"] == End.RUNNING).any():
        simulation.advance(second, commands)
    return board


def results_of(board: Board) -> np.ndarray:
    """The first bot's result in each match: 1, 0 or -1."""
    slots = np.arange(len(board["match"]))
    return board["seats"]["result"][slots, slots % 2]


def table_row(bot: str, rival: str, board: Board) -> str:
    shares = " | ".join(f"{np.mean(results_of(board) == result):.1%}" for result in (1, 0, -1))
    left_lead = 100 * board["seats"]["result"][:, 0].mean()
    seconds = board["clock"]["tick"].mean() / GAME.info.tick_rate
    return f"| `{bot}` | `{rival}` | {shares} | {left_lead:+.1f} | {seconds:.0f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=2000, help="for each pairing")
    matches = parser.parse_args().matches
    print("| Bot | Against | Wins | Draws | Losses | Seat 0's lead, points | Mean length |")
    print("|---|---|--:|--:|--:|--:|--:|")
    played = []
    for bot, rival in PAIRINGS:
        board = play(bot, rival, matches)
        played.append(Pairing(bot, rival, matches, float((results_of(board) + 1).sum() / 2)))
        print(table_row(bot, rival, board), flush=True)
    ratings = fit_ratings(played, anchors={"random": BASE})
    print("\nRatings:", {bot: round(ratings[bot]) for bot in GAME.info.bots})


if __name__ == "__main__":
    main()
