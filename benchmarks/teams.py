"""Learning on PettingZoo's games with the default settings. It needs the package mpe2.

Results are kept in a folder, so a second call runs only what is missing.
"""

import functools
import tempfile
from pathlib import Path

from benchmarks.in_process import Result, evaluation, keep, kept, learn, run_all
from benchmarks.measure import print_table, spread
from benchmarks.peers import sb3_zoo

MATCHES = 500  # of an evaluation
GAMES = {  # with their steps
    "tic-tac-toe": ("pettingzoo.classic.tictactoe_v3", 100_000),
    "connect-four": ("pettingzoo.classic.connect_four_v3", 200_000),
    "spread": ("mpe2.simple_spread_v4", 300_000),
    "tag": ("mpe2.simple_tag_v4", 100_000),
}
PEERS = {"sb3": {}, "sb3-tuned": sb3_zoo.TUNING}  # on spread alone
TAG_ROLES = ("adversary", "agent")


def against_frozen(game: str, steps: int, seed: int) -> Result:
    """Both roles train, and then each trains on against the other, frozen at that point."""
    with tempfile.TemporaryDirectory() as folder:
        learn([game], steps, seed, out=(first := Path(folder, "first")))
        before, result = evaluation(first, 2 * MATCHES, "--against", first)["roles"], {}
        for role, other in (TAG_ROLES, TAG_ROLES[::-1]):
            after = learn([f"roles.{other}=frozen"], steps, seed, source=first, matches=MATCHES)
            result[role] = before[role]["mean_return"], after["return"]
    return result


def run(folder: Path, name: str, trainer: str, seed: int) -> None:
    module, steps = GAMES[name]
    game, file = f"game=pettingzoo:{module}", folder / f"{name}.{trainer}.{seed}.json"
    if trainer not in PEERS:
        ours = functools.partial(learn, [game], steps, seed, matches=MATCHES)
        keep(file, functools.partial(against_frozen, game, steps, seed) if name == "tag" else ours)
    elif name == "spread":
        from mpe2.simple_spread_v4 import parallel_env

        keep(file, lambda: sb3_zoo.learn(parallel_env, steps, seed, PEERS[trainer], MATCHES))


def main() -> None:
    folder = run_all(run, GAMES, ["rinkside", *PEERS], 3, "runs/teams", __doc__)
    rows = []
    for name in ("tic-tac-toe", "connect-four"):
        wins = [100 * each["eval"]["win_rate"] for each in kept(folder, name, "rinkside")]
        rows += [(name, "% won against random", spread(wins, ".1f"))] if wins else []
    for trainer in ("rinkside", *PEERS):
        returns = [each["return"] for each in kept(folder, "spread", trainer)]
        rows += [("spread", f"return of {trainer}", spread(returns, ".1f"))] if returns else []
    for role in TAG_ROLES:
        pairs = [each[role] for each in kept(folder, "tag", "rinkside")]
        for when, returns in zip(("before", "after"), zip(*pairs, strict=True), strict=False):
            rows.append(("tag", f"return of {role} {when}", spread(returns, ".1f")))
    print_table(("Game", "Measure", "Result"), rows)


if __name__ == "__main__":
    main()
