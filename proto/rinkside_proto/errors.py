"""Errors, named by whose fault they are."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path


class UserError(Exception):
    """A person's mistake. The message names it, and the command line exits with status 2."""


class RefusedError(UserError):
    """The host will not have this client: wrong token or version, or no free seat."""


class FullError(RefusedError):
    """The host has no room for this client now."""


class GameError(Exception):
    """The game crashed or broke the rules, and trying again will not help."""


class LinkError(Exception):
    """The connection is over."""


class LinkLostError(LinkError):
    """The other end left or fell silent. Connecting again may work."""


class SilenceError(LinkLostError):
    """The host took too long. It may have frozen, or may be slower than it has been so far."""


class ProtocolError(LinkError):
    """One end sent data that breaks the link's rules. The message names the end and the data."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is none of `choices`, with the nearest if one is near."""
    known = list(choices)
    if nearest := difflib.get_close_matches(name.lower(), known, n=1):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}; choose from: {', '.join(known) or 'nothing'}"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file in the system's error, which for a full disk names none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
