"""What a sweep costs beyond its training: the built-in `sweep-grid`, 8 trials of 5M steps.

The clock runs from the command's start to its exit, so the overhead includes starting and
stopping Ray, every exam and every save.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as stop.steps=1e6")
    overrides = parser.parse_args().overrides
    with tempfile.TemporaryDirectory() as out:
        words = ["sweep", "sweep-grid", "sweep.parallel=1", *overrides, "--out", out, "--json"]
        started = time.monotonic()
        output = subprocess.check_output([sys.executable, "-m", "rinkside_rl", *words])
        elapsed = time.monotonic() - started
    trials = json.loads(output)["trials"]
    if failed := [trial["name"] for trial in trials if trial["status"] != "finished"]:
        sys.exit(f"these trials did not finish: {', '.join(failed)}")
    training = sum(trial["seconds"] for trial in trials)
    steps = sum(trial["steps"] for trial in trials)
    print("| Trials | Steps each | Training | Whole sweep | Ratio | Overhead per trial |")
    print("|---|---|---|---|---|---|")
    print(
        f"| {len(trials)} | {steps / len(trials):,.0f} | {training:.1f} s | {elapsed:.1f} s "
        f"| {elapsed / training:.2f} | {(elapsed - training) / len(trials):.1f} s |"
    )


if __name__ == "__main__":
    main()
