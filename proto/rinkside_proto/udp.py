"""Addresses and sockets."""

import contextlib
import ipaddress
import os
import select
import socket
from collections.abc import Iterator
from typing import Any

from rinkside_proto import limits
from rinkside_proto.errors import UserError

Address = tuple[Any, ...]  # as the socket module gives it: (IP address, port, ...)
TOKEN_VARIABLE = "RINKSIDE_TOKEN"
MAX_PORT = 65_535
RECEIVE_BYTES = 65_536
DRAIN_DATAGRAMS = 512  # more than a socket buffer holds; a flood cannot starve the caller's timers


def token_from_environment() -> str:
    return os.environ.get(TOKEN_VARIABLE, "").strip()


def split_address(text: str) -> tuple[str, int]:
    host, _, port = text.strip().rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) <= MAX_PORT):
        raise UserError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:7777")
    return host.removeprefix("[").removesuffix("]"), int(port)


def format_address(address: Address) -> str:
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(address: Address) -> bool:
    return ipaddress.ip_address(address[0]).is_loopback


def largest_datagram(address: Address) -> int:
    return limits.LOOPBACK_DATAGRAM_BYTES if is_loopback(address) else limits.NETWORK_DATAGRAM_BYTES


def open_socket(host: str, port: int) -> tuple[socket.socket, Address]:
    """A non-blocking socket that suits the address, and the address resolved, IPv4 if it can be."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot find the host {host!r}: {error}") from error
    udp = socket.socket(family, socket.SOCK_DGRAM)
    udp.setblocking(False)
    # On macOS this also lifts the cap of 9 kB on one datagram.
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * limits.WINDOW_BYTES)
    return udp, address


def listen(host: str, port: int, token: str) -> socket.socket:
    udp, address = open_socket(host, port)
    if not (token or is_loopback(address)):
        udp.close()
        raise UserError(
            f"listening on {host} lets other machines in; set {TOKEN_VARIABLE} to a long random "
            "secret, here and for each client"
        )
    try:
        udp.bind(address)
    except OSError as error:
        udp.close()
        raise UserError(f"cannot listen on {format_address(address)}: {error.strerror}") from error
    return udp


def send(udp: socket.socket, data: bytes, address: Address) -> None:
    with contextlib.suppress(OSError):  # a full buffer or a route that is down is only more loss
        udp.sendto(data, address)


def arrivals(udp: socket.socket, timeout: float) -> Iterator[tuple[bytes, Address]]:
    """Wait for a datagram, then yield all that have arrived."""
    if select.select([udp], [], [], max(timeout, 0))[0]:
        with contextlib.suppress(OSError):  # BlockingIOError ends every drain
            for _ in range(DRAIN_DATAGRAMS):
                yield udp.recvfrom(RECEIVE_BYTES)
