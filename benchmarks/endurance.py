"""What a run bears: a long time, SIGKILL at random moments, packet loss and latency.

python -m benchmarks.endurance memory|kills|loss|latency [ARGUMENT ...]
"""

import contextlib
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import RINKSIDE, measure, print_table, spread, train
from rinkside_envs.launcher import HostProcess, host_command
from rinkside_envs.local_link import LocalLink
from rinkside_envs.polypuck import GAME
from rinkside_proto import Link
from rinkside_rl.evaluation.matches import evaluate
from rinkside_rl.evaluation.players import contestant, load_player
from rinkside_rl.evaluation.summary import describe
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import RunFolder
from tests.support.cli import Background, wait_for
from tests.support.relay import relay
from tests.support.weather import Weather

KILLS = 20


def memory(*words: str) -> None:
    """The words go to `rinkside train`."""
    run = measure(*RINKSIDE, "train", *words, "--json")
    tenth = len(run.memory) // 10
    medians = [statistics.median(run.memory[n * tenth :][:tenth]) / 1e6 for n in range(10)]
    print(f"{run.seconds:.0f} s, {run.result['steps']:,} steps. MB in each tenth of the run:")
    print(*(f"{megabytes:,.0f}" for megabytes in medians))


def kills() -> None:
    rng, steps, waits = random.Random(1), [0], []
    with tempfile.TemporaryDirectory() as out:
        policy = Path(out, "policy.safetensors")
        small = ("matches_per_worker=16", "ppo.batch=256", "checkpoint.seconds=0")
        words: tuple[str, ...] = (*small, "stop.seconds=999", "--out", out)
        for _ in range(KILLS):
            with Background("train", *words) as run:
                wait_for(lambda: policy.exists() and read_policy(policy).metadata.steps > steps[-1])
                time.sleep(rng.uniform(0.1, 1))
                run.kill()
                killed = time.monotonic()
                wait_for(lambda: not run.family())
                waits.append(time.monotonic() - killed)
            with RunFolder(Path(out)) as folder:
                steps.append(folder.latest().policy.metadata.steps)
            assert steps[-1] > steps[-2], "the run did not carry on"
            words = ("--resume", out)
    print(f"{KILLS} kills, each resumed. Seconds until no process was left: {spread(waits, '.1f')}")


@contextlib.contextmanager
def relayed_host(matches: int, weather: Weather, realtime: bool = False) -> Iterator[str]:
    host = HostProcess(host_command("polypuck"), matches, realtime=realtime)
    os.environ["RINKSIDE_TOKEN"] = host.token
    with contextlib.closing(host), relay(host.address(), weather) as address:
        yield address


def loss(rounds: str = "3") -> None:
    """Lockstep training with 1,200-byte datagrams, through the relay."""
    rates: dict[float, list[float]] = {0: [], 0.01: []}
    for drop in [*rates] * int(rounds):
        with relayed_host(1_024, Weather(drop=drop)) as address:
            words = ("link.datagram_bytes=1200", "stop.seconds=8", "exam.matches=0")
            rates[drop].append(train(f"hosts={address}", *words).result["steps_per_second"])
    print_table(("Loss", "Steps a second"), ((f"{d:.0%}", spread(r)) for d, r in rates.items()))


def latency(player: str, matches: int = 200) -> None:
    """The same maps in lockstep, and in real time with a round trip of 50 ms."""

    def play(link: Link) -> str:
        own = contestant(load_player(player, GAME), GAME)
        return describe(evaluate(GAME, link, own, "goap", matches), "goap")

    print("Lockstep:", play(LocalLink(GAME, matches)))
    with (
        relayed_host(matches, Weather(round_trip=0.05), realtime=True) as address,
        Link(address, token=os.environ["RINKSIDE_TOKEN"]) as link,
    ):
        print("Real time:", play(link))


if __name__ == "__main__":
    {job.__name__: job for job in (memory, kills, loss, latency)}[sys.argv[1]](*sys.argv[2:])
