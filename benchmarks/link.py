"""What the link costs and bears, with PolyPuck against `goap`. Prints Markdown. Linux only.

python -m benchmarks.link [steps] [loss] [bytes] [recovery] [fuzz]
"""

import argparse
import contextlib
import multiprocessing
import os
import signal
import statistics
import sys
import time
from unittest import mock

import numpy as np
import psutil

from rinkside_envs.connection import Connection, Endpoint
from rinkside_envs.host import serve
from rinkside_envs.launcher import host_command
from rinkside_envs.polypuck import GAME
from rinkside_envs.polypuck.simulation import PolyPuckSimulation
from rinkside_envs.polypuck.task import PolyPuckTask
from rinkside_envs.referee import Referee
from rinkside_proto import Link, LinkLostError, limits
from rinkside_proto.client import ClientEnd
from rinkside_proto.deltas import Publisher
from rinkside_proto.host import HostEnd
from rinkside_proto.mirror import Mirror
from tests.support.fuzzer import fuzz
from tests.support.weather import CLEAR, Weather
from tests.support.worker import Worker, polypuck

LARGE, SMALL = limits.LOOPBACK_DATAGRAM_BYTES, limits.NETWORK_DATAGRAM_BYTES
CASES = ((1, LARGE), (16, LARGE), (256, LARGE), (1_024, LARGE), (4_096, LARGE), (256, SMALL))
WARM_UP_STEPS = 200
TIMED_STEPS = 600
# Each share's time leaves out the shares that it calls.
SHARES = {
    "Rules and bot": {PolyPuckSimulation: "advance start"},
    "Task": {PolyPuckTask: "observe tally command"},
    "Referee and Env": {Referee: "step", Worker: "step"},
    "Deltas": {Publisher: "publish changes", Mirror: "apply"},
    "Protobuf and parts": {HostEnd: "receive poll", ClientEnd: "receive poll"},
    "Socket": {Link: "step", sys.modules[__name__]: "serve"},
}


class Clock:
    """Splits the CPU time of this process, and of the host that it forks, among the shares."""

    def __init__(self):
        self.seconds = multiprocessing.RawArray("d", len(SHARES))
        self._share = 0
        self._since = time.thread_time()

    @contextlib.contextmanager
    def installed(self):
        with contextlib.ExitStack() as stack:
            for share, owners in enumerate(SHARES.values()):
                for owner, names in owners.items():
                    for name in names.split():
                        timed = self._timed(getattr(owner, name), share)
                        stack.enter_context(mock.patch.object(owner, name, timed))
            yield

    def _timed(self, function, share):
        def timed(*arguments, **keywords):
            outer = self._switch(share)
            result = function(*arguments, **keywords)
            self._switch(outer)
            return result

        return timed

    def _switch(self, share):
        now, previous = time.thread_time(), self._share
        self.seconds[previous] += now - self._since
        self._share, self._since = share, now
        return previous


@contextlib.contextmanager
def forked_host(matches):
    """Yields the address of a host that inherits the clock."""
    reader, writer = os.pipe()

    def run():
        sys.stdout = open(writer, "w")  # noqa: SIM115
        serve(GAME, matches)

    process = multiprocessing.get_context("fork").Process(target=run, daemon=True)
    process.start()
    os.close(writer)
    try:
        with open(reader) as output:
            yield output.readline().split()[-1]
    finally:
        process.kill()
        process.join()


def play(worker, steps):
    """Returns the seconds that a step took."""
    began = time.perf_counter()
    for _ in range(steps):
        worker.step()
    return (time.perf_counter() - began) / steps


def split_step(matches, datagram_bytes):
    clock = Clock()
    with (
        clock.installed(),
        forked_host(matches) as address,
        Link(address, seats=2, datagram_bytes=datagram_bytes) as link,
    ):
        worker = Worker(link)
        play(worker, WARM_UP_STEPS)
        before = np.array(clock.seconds)
        play(worker, TIMED_STEPS)
        return (np.array(clock.seconds) - before) / TIMED_STEPS


def steps():
    """CPU microseconds of a lockstep step, with the worker and the host on one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    row("Matches", "Datagram", *SHARES, "Step", "Per match")
    row(*["---"] * (len(SHARES) + 4))
    for matches, size in CASES:
        shares = split_step(matches, size) * 1e6
        cells = (f"{value:,.0f}" for value in (matches, size, *shares, shares.sum()))
        row(*cells, f"{shares.sum() / matches:.2f}")
    os.sched_setaffinity(0, cores)


def loss():
    """Lockstep with 256 matches and 1,200-byte datagrams through the relay, turn and turn about."""
    with (
        polypuck(256, CLEAR, seats=2, datagram_bytes=SMALL) as clean,
        polypuck(256, Weather(drop=0.01), seats=2, datagram_bytes=SMALL) as lossy,
    ):
        workers = Worker(clean), Worker(lossy)
        rounds = [[play(worker, 300) for worker in workers] for _ in range(8)]
    fast, slow = (256 / statistics.median(times) for times in zip(*rounds[1:], strict=True))
    print(f"{fast:,.0f} steps/s without loss, {slow:,.0f} at 1% loss: {slow / fast:.0%}")


def traffic(seconds=20):
    """UDP payload of one real-time match, against that of the full state in each frame."""
    with polypuck(1, realtime=True, datagram_bytes=SMALL) as link:
        worker, frame = Worker(link), link.frame
        down, up = link.traffic.bytes_received, link.traffic.bytes_sent
        while (frames := link.frame - frame) < seconds * link.game.tick_rate:
            worker.step()
        down, up = link.traffic.bytes_received - down, link.traffic.bytes_sent - up
    full = Publisher(link.game.state_channels, link.board).changes(since=0).ByteSize()
    down, up, full = (n * link.game.tick_rate for n in (down / frames, up / frames, full))
    print(f"{down:,.0f} B/s down and {up:,.0f} up; the full state is {full:,.0f} B/s")
    print(f"down: {down / full:.1%}; both ways: {(down + up) / full:.1%}")


def recovery():
    """Seconds from a signal to the host until the first step on its replacement."""
    with contextlib.closing(Connection(Endpoint(host_command("polypuck"), 256))) as connection:
        link = connection.open()
        for sign in (signal.SIGKILL, signal.SIGSTOP):
            children = psutil.Process().children()
            next(child for child in children if "polypuck" in child.cmdline()).send_signal(sign)
            began = time.monotonic()
            try:
                list(link.play())
            except LinkLostError as error:
                connection.fail(error)
            (link := connection.open()).step()
            print(f"{sign.name}: {time.monotonic() - began:.1f} s")


def mutants():
    """A million mutated datagrams into each end."""
    for end in ("host", "client"):
        print(end, fuzz(end, 1_000_000), flush=True)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parts = {"steps": steps, "loss": loss, "bytes": traffic, "recovery": recovery, "fuzz": mutants}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), default=list(parts))
    for part in (parts[name] for name in parser.parse_args().parts):
        print(f"\n{part.__doc__}\n", flush=True)
        part()


if __name__ == "__main__":
    main()
