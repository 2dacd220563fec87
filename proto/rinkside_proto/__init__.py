"""The UDP and protobuf link between a game and its bots. Needs only protobuf and NumPy."""

from rinkside_proto.errors import LinkError, LinkLostError, ProtocolError, RefusedError
from rinkside_proto.link import Link
from rinkside_proto.table import End

__all__ = ["End", "Link", "LinkError", "LinkLostError", "ProtocolError", "RefusedError"]
