"""Prints the benchmarks' tables for docs/, one after another. It takes about eight hours.

python -m benchmarks [NAME ...]
"""

import subprocess
import sys

from benchmarks.measure import hardware

# Each is a module here, with its arguments. godot needs Godot, and lost_node needs root.
BENCHMARKS = (
    "speed",
    "learning",
    "strength",
    "interfaces",
    "scale",
    "workers",
    "learner",
    "sweep",
    "endurance kills",
    "endurance loss",
    "endurance latency runs/strength/seed-1",
    "endurance memory polypuck-league stop.seconds=1200",
    "balance",
    "link",
    "wrappers",
    "gym_learning",
    "encoders",
    "teams",
    "crowd",
    "artillery",
    "rewards",
    "godot",
    "godot_addon",
    "lost_node",
)


def main() -> None:
    known = dict.fromkeys(line.split()[0] for line in BENCHMARKS)
    chosen = sys.argv[1:] or known
    if not set(chosen) <= set(known):
        sys.exit(f"choose from {', '.join(known)}")
    print(f"On {hardware()}.")
    for name, *words in map(str.split, BENCHMARKS):
        if name in chosen:
            print("\n##", name, *words, "\n", flush=True)
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *words], check=True)


if __name__ == "__main__":
    main()
