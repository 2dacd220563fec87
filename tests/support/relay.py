"""A seeded UDP relay on loopback that puts bad weather between one host and its clients.

with relay(host_address, Weather(drop=0.01)) as address:
    Link(address, datagram_bytes=1200)

python -m tests.support.relay 127.0.0.1:7777 --drop 0.2 --round-trip 0.05
"""

import argparse
import contextlib
import dataclasses
import select
import socket
import subprocess
import sys
import time
from pathlib import Path

from rinkside_proto import udp
from tests.support.weather import CLEAR, InFlight, Weather

LOOPBACK = "127.0.0.1"
BUFFER_BYTES = 4 * 2**20  # asked for, so that the relay loses only what its weather says


@contextlib.contextmanager
def relay(host, weather=CLEAR):
    """Run a relay to HOST:PORT in its own process, and yield the address for clients."""
    settings = [f"{_flag(name)}={value}" for name, value in dataclasses.asdict(weather).items()]
    command = [sys.executable, "-m", "tests.support.relay", host, "--watch-stdin", *settings]
    with subprocess.Popen(
        command,
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


def serve(host, weather, port=0, stop_on=()):
    """Relay until one of the files in `stop_on` can be read."""
    front = _open(port)
    print(f"listening on {udp.format_address(front.getsockname())}", flush=True)
    in_flight = InFlight(weather)
    back_of, client_of = {}, {}  # each client has a socket of its own towards the host
    while True:
        timeout = min(max(in_flight.deadline - time.monotonic(), 0), 1)
        readable = select.select([front, *client_of, *stop_on], [], [], timeout)[0]
        now = time.monotonic()
        for source in readable:
            if source in stop_on:
                return
            for data, sender in _drain(source):
                if source is not front:
                    in_flight.send((front, data, client_of[source]), now)
                    continue
                if sender not in back_of:
                    back_of[sender] = _open()
                    client_of[back_of[sender]] = sender
                in_flight.send((back_of[sender], data, host), now)
        for outlet, data, address in in_flight.arrivals(now):
            outlet.sendto(data, address)


def _open(port=0):
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
    opened.bind((LOOPBACK, port))
    return opened


def _drain(source):
    with contextlib.suppress(BlockingIOError):
        while True:
            yield source.recvfrom(udp.RECEIVE_BYTES, socket.MSG_DONTWAIT)


def _flag(name):
    return "--" + name.replace("_", "-")


def main():
    parser = argparse.ArgumentParser(description="Relay UDP on loopback through bad weather.")
    parser.add_argument("host", type=udp.split_address, help="HOST:PORT of the game")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--watch-stdin", action="store_true", help="exit when it closes")
    for field in dataclasses.fields(Weather):
        parser.add_argument(_flag(field.name), type=field.type, default=field.default)
    settings = vars(parser.parse_args())
    host, port, watch = (settings.pop(name) for name in ("host", "port", "watch_stdin"))
    serve(host, Weather(**settings), port, [sys.stdin] if watch else [])


if __name__ == "__main__":
    main()
