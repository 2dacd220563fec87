"""How PolyPuck's built-in bots do against each other, as a Markdown table.

Match n has seed n, the first bot takes the seats in turn, and every match is played to its end.
"""

import argparse

import numpy as np

from rinkside_envs.polypuck import GAME
from rinkside_proto.table import Board, End, new_board

PAIRINGS = (
    ("goap", "idle"),
    ("goap", "random"),
    ("goap", "chaser"),
    ("goap", "keeper"),
    ("goap", "goap"),
    ("keeper", "chaser"),
    ("keeper", "keeper"),
    ("chaser", "random"),
    ("random", "idle"),
)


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


def table_row(bot: str, rival: str, matches: int) -> str:
    board, slots = play(bot, rival, matches), np.arange(matches)
    results = board["seats"]["result"][slots, slots % 2]
    shares = " | ".join(f"{np.mean(results == result):.1%}" for result in (1, 0, -1))
    left_lead = 100 * board["seats"]["result"][:, 0].mean()
    seconds = board["clock"]["tick"].mean() / GAME.info.tick_rate
    return f"| `{bot}` | `{rival}` | {shares} | {left_lead:+.1f} | {seconds:.0f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=2000, help="for each pairing")
    matches = parser.parse_args().matches
    print("| Bot | Against | Wins | Draws | Losses | Seat 0's lead, points | Mean length |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for bot, rival in PAIRINGS:
        print(table_row(bot, rival, matches), flush=True)


if __name__ == "__main__":
    main()
