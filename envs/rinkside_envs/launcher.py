"""Starts a game in its own process, and makes sure that it ends."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from typing import IO, Self

from rinkside_proto.errors import LinkLostError, UserError
from rinkside_proto.udp import TOKEN_VARIABLE
from rinkside_proto.wire import printable

START_SECONDS = 120.0  # a first start compiles the rules
LAST_WORDS_SECONDS = 1.0
KEPT_LINES = 20
MAX_LINE_LENGTH = 4_096
_LISTENING = re.compile(r"listening on (\S+:\d+)")


def host_command(game: str) -> list[str]:
    # -P keeps the user's own files, such as a random.py, from shadowing our imports.
    return [sys.executable, "-P", "-m", "rinkside_envs.host", game]


class HostProcess:
    """A launched game. It has a token of its own, so that nobody else on the machine joins it."""

    def __init__(self, command: Sequence[str], matches: int, *, realtime: bool = False) -> None:
        self.token = secrets.token_hex()
        self._address: str | None = None
        self._lines: deque[str] = deque(maxlen=KEPT_LINES)
        self._settled = threading.Event()  # it listens, or it never will
        variables = {
            TOKEN_VARIABLE: self.token,
            "RINKSIDE_MATCHES": str(matches),
            "RINKSIDE_REALTIME": str(int(realtime)),
            "OMP_NUM_THREADS": "1",
        }
        try:
            self._process = subprocess.Popen(
                command,
                env=os.environ | variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                process_group=0,  # spares it the terminal's Ctrl-C, and lets us end its children
            )
        except OSError as error:
            raise UserError(f"cannot start {command[0]!r}: {error.strerror}") from error
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def last_output(self) -> str:
        return "\n".join(self._lines.copy())

    def address(self, wait: float = START_SECONDS) -> str:
        """HOST:PORT, once the game has printed it."""
        if not self._settled.wait(wait):
            raise LinkLostError(f"the game did not print 'listening on HOST:PORT' in {wait:g} s")
        if self._address is None:
            raise LinkLostError("the game exited before it listened")
        return self._address

    def hear_out(self) -> None:
        """Let a failing game finish its output: it may have said goodbye before it said why."""
        self._reader.join(LAST_WORDS_SECONDS)

    def close(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._process.wait()
            self._reader.join(LAST_WORDS_SECONDS)
        if self._process.stdin:
            self._process.stdin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, output: IO[str]) -> None:
        with output:
            while line := output.readline(MAX_LINE_LENGTH):
                self._lines.append(printable(line.rstrip()))
                if self._address is None and (found := _LISTENING.match(line)):
                    self._address = found[1]
                    self._settled.set()
        self._settled.set()
