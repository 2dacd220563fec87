"""Addresses and sockets."""

import contextlib
import ipaddress
import os
import selectors
import socket
from collections.abc import Iterator
from typing import Any, Self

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


def resolve(host: str, port: int) -> Address:
    """The address with this name, IPv4 if it can be."""
    if not 0 <= port <= MAX_PORT:
        raise UserError(f"the port is {port}, but must be from 0 to {MAX_PORT}")
    try:
        return min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))[-1]
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot find the host {host!r}: {error}") from error


class Socket:
    """A bound UDP socket that treats every failure to send or receive as loss."""

    def __init__(self, address: Address) -> None:
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self._socket.bind(address)
        except OSError as error:
            self._socket.close()
            where = format_address(address)
            raise UserError(f"cannot listen on {where}: {error.strerror}") from error
        self.address: Address = self._socket.getsockname()
        self._socket.setblocking(False)
        for buffer in (socket.SO_RCVBUF, socket.SO_SNDBUF):
            # On macOS this also lifts the cap of 9 kB on one datagram.
            size = max(self._socket.getsockopt(socket.SOL_SOCKET, buffer), 4 * limits.WINDOW_BYTES)
            self._socket.setsockopt(socket.SOL_SOCKET, buffer, size)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)

    def send(self, data: bytes, address: Address) -> None:
        with contextlib.suppress(OSError):  # a full buffer, or a route that is down
            self._socket.sendto(data, address)

    def arrivals(self, timeout: float) -> Iterator[tuple[bytes, Address]]:
        """Wait for a datagram, then yield all that have arrived."""
        if self._selector.select(timeout):
            with contextlib.suppress(OSError):  # BlockingIOError ends every drain
                for _ in range(DRAIN_DATAGRAMS):
                    yield self._socket.recvfrom(RECEIVE_BYTES)

    def close(self) -> None:
        self._selector.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def listen(host: str, port: int, token: str) -> Socket:
    address = resolve(host, port)
    if not (token or is_loopback(address)):
        raise UserError(
            f"listening on {host} lets other machines in; set {TOKEN_VARIABLE} to a long random "
            "secret, here and for each client"
        )
    return Socket(address)


def socket_towards(peer: Address) -> Socket:
    """A client's socket. Other machines cannot reach it if its peer is on this one."""
    loopback, anywhere = ("::1", "::") if ":" in peer[0] else ("127.0.0.1", "0.0.0.0")
    return Socket((loopback if is_loopback(peer) else anywhere, 0))
