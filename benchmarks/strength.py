"""How well the default experiment and the league play, on 1,000 unseen maps.

Trains whichever of the runs is not yet in the folder: three default seeds, one league, a fresh
policy that trains against the league's alone, and the doubles.
"""

import argparse
from pathlib import Path

from benchmarks.measure import RINKSIDE, measure, print_table, train_once
from rinkside_rl.evaluation.difficulty import LEVELS

RUNS = {f"seed-{seed}": (f"seed={seed}",) for seed in (1, 2, 3)} | {"league": ("polypuck-league",)}


def wins(*words: object) -> str:
    return f"{measure(*RINKSIDE, 'eval', *words, '--json').result['win_rate']:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("runs/strength"))
    folder = parser.parse_args().folder
    for name, words in RUNS.items():
        train_once(folder / name, *words)
    default, league = folder / "seed-1", folder / "league"
    print_table(("Run", "Wins against `goap`"), ((name, wins(folder / name)) for name in RUNS))
    rivals = {"`keeper`": "keeper", "seed-1": default}
    print_table(
        ("The league against", "Wins"),
        ((name, wins(league, "--against", rival)) for name, rival in rivals.items()),
    )
    exploiter = train_once(folder / "exploiter", f"opponent={league}", "stop.steps=8e6")
    doubles = train_once(folder / "doubles", "polypuck-doubles")
    rows = [("exploiter", "league", wins(exploiter, "--against", league))]
    print_table(("Run", "Against", "Wins"), [*rows, ("doubles", "two `goap`", wins(doubles))])
    print_table(
        ("Difficulty", "Wins against `goap`"),
        ((level, wins(default, "--difficulty", level)) for level in LEVELS),
    )


if __name__ == "__main__":
    main()
