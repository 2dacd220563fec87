"""What both ends do with any datagram: parse it, count it, say goodbye."""

import hmac
from dataclasses import dataclass

from google.protobuf.message import DecodeError

from rinkside_proto import link_pb2 as pb
from rinkside_proto.limits import LOOPBACK_DATAGRAM_BYTES

MAX_REASON_LENGTH = 250


@dataclass
class Traffic:
    """Running totals for one end."""

    bytes_sent: int = 0
    bytes_received: int = 0
    parts_resent: int = 0
    refused: int = 0  # datagrams and updates that were malformed, foreign or out of range


def parse(data: bytes) -> pb.Datagram | None:
    """The datagram in these bytes, or None if there is none."""
    if len(data) > LOOPBACK_DATAGRAM_BYTES:
        return None
    try:
        datagram = pb.Datagram.FromString(data)
    except DecodeError:
        return None
    return datagram if datagram.HasField("body") else None


def proof(token: str, cookie: bytes) -> bytes:
    """Shows that the sender knows the token, without sending it."""
    return hmac.digest(token.encode(), cookie, "sha256")


def bye(connection: int, cause: pb.Bye.Cause = pb.Bye.LEFT, reason: str = "") -> bytes:
    body = pb.Bye(cause=cause, reason=reason[:MAX_REASON_LENGTH])
    return pb.Datagram(connection=connection, bye=body).SerializeToString()


def printable(text: str) -> str:
    """A peer's words, unable to drive a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text[:MAX_REASON_LENGTH])
