"""Errors, named by whose fault they are."""

import difflib
from collections.abc import Iterable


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


class ProtocolError(LinkError):
    """One end sent data that breaks the link's rules. The message names the end and the data."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is none of `choices`, with the nearest if one is near."""
    known = list(choices)
    if nearest := difflib.get_close_matches(name.lower(), known, n=1):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}; choose from: {', '.join(known) or 'nothing'}"
