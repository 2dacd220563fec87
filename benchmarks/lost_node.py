"""How long training pauses when a host loses power, on the test hosts of tests/cluster. Needs root.

python -m benchmarks.lost_node

The default experiment trains with its learner on one host and a worker on each of two others.
It saves after every update, so the policy file's changes time the updates.
"""

import time
from itertools import pairwise

from tests.cluster.hosts import FILE, sandbox
from tests.support.cli import curves, wait_for

TRAIN = "rinkside train learner.resources.learner=1 stop.seconds=3600 checkpoint.seconds=0"
WATCH_SECONDS = 25  # longer than Ray takes to declare a node dead
PATIENCE = 600


def longest_pause(policy, seconds):
    updates, last = [time.monotonic()], policy.stat().st_mtime_ns
    while time.monotonic() < updates[0] + seconds:
        if (changed := policy.stat().st_mtime_ns) != last:
            updates, last = [*updates, time.monotonic()], changed
        time.sleep(0.02)
    return max(after - before for before, after in pairwise([*updates, time.monotonic()]))


def seconds_until(condition):
    started = time.monotonic()
    wait_for(condition, PATIENCE)
    return time.monotonic() - started


def measure(hosts):
    folder = hosts.home("head") / "runs/timed"
    policy = folder / "policy.safetensors"

    def both_work():
        return curves(folder).get("speed/workers", [(0, 0)])[-1][1] == 2

    hosts.in_background("head", f"{TRAIN} exam.matches=0 --out runs/timed")
    wait_for(lambda: policy.exists() and both_work(), PATIENCE)
    print(f"longest pause with all hosts up: {longest_pause(policy, 10):.1f} s")
    hosts.kill("worker")
    print(f"after a worker's host is killed: {longest_pause(policy, WATCH_SECONDS):.1f} s")
    hosts.boot("worker")
    print(f"from its reboot until its worker is back: {seconds_until(both_work):.0f} s")
    hosts.kill("gpu")
    time.sleep(WATCH_SECONDS)
    saved = policy.stat().st_mtime_ns
    hosts.boot("gpu")
    seconds = seconds_until(lambda: policy.stat().st_mtime_ns != saved)
    print(f"from the reboot of the learner's host until the next update: {seconds:.0f} s")


def main():
    with sandbox() as hosts:
        for host in ("laptop", "head", "gpu", "worker"):
            hosts.boot(host)
        hosts.laptop(f"ray up --yes {FILE}")
        measure(hosts)


if __name__ == "__main__":
    main()
