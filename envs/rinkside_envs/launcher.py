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
from collections.abc import Mapping, Sequence
from typing import IO, Self, cast

import psutil

from rinkside_proto.errors import LinkLostError, UserError
from rinkside_proto.udp import TOKEN_VARIABLE
from rinkside_proto.wire import printable

START_SECONDS = 120.0  # a first start compiles the rules
LAST_WORDS_SECONDS = 3.0
EXIT_SECONDS = 3  # for a game to tidy up once its input has closed
LOADING = "rinkside loading: "  # a line that starts so prolongs the wait for `listening on`
WARNING = "rinkside warning: "  # a line that starts so is shown to the user
NOTE = "rinkside note: "  # and so is this, once, as something that need not be mended
MATCHES_VARIABLE = "RINKSIDE_MATCHES"
WINDOW_VARIABLE = "RINKSIDE_WINDOW"  # set if a person is to watch the game
SCRIPT_ERROR_SECONDS = 3.0  # after such an error Godot stays alive, and may never listen
KEPT_LINES = 20
MAX_LINE_LENGTH = 4_096
_LISTENING = re.compile(r"listening on (\S+:\d+)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(
    r"\s*((USER |SCRIPT )*ERROR:|Unhandled exception|Traceback \(most|[\w.]*(Error|Exception): )"
)
# Its input closes when we end, even by SIGKILL. A game that is frozen or deaf would miss that.
_GUARD = f"""read -r _; tenths=0
while [ $((tenths += 1)) -le {EXIT_SECONDS}0 ] && kill -s 0 "$0"; do sleep 0.1; done
kill -s KILL -- "-$0"
"""


def host_command(game: str) -> list[str]:
    # -P keeps the user's own files, such as a random.py, from shadowing our imports.
    return [sys.executable, "-P", "-m", "rinkside_envs.host", game]


class HostProcess:
    """A launched game. It has a token of its own, so that nobody else on the machine joins it."""

    def __init__(
        self,
        command: Sequence[str],
        matches: int,
        *,
        realtime: bool = False,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.token = secrets.token_hex()
        self.errors: list[str] = []  # the first lines of output that look like one
        self.warnings: list[str] = []
        self.notes: list[str] = []
        self._loading = False
        self._address: str | None = None
        self._why_not = "the game exited before it listened"
        self._lines: deque[str] = deque(maxlen=KEPT_LINES)
        self._settled = threading.Event()  # it listens, or it never will
        variables = {
            **(variables or {}),
            TOKEN_VARIABLE: self.token,
            MATCHES_VARIABLE: str(matches),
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
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def last_output(self) -> str:
        return "\n".join(self._lines.copy())

    @property
    def has_failed(self) -> bool:
        return bool(self.errors) or not self._reader.is_alive()

    def address(self, wait: float = START_SECONDS) -> str:
        """HOST:PORT, once the game has printed it."""
        while not self._settled.wait(wait):
            if not self._loading:
                raise LinkLostError(
                    f"the game did not print 'listening on HOST:PORT' in {wait:g} s"
                )
            self._loading = False
        if self._address is None:
            raise LinkLostError(self._why_not)
        return self._address

    def check_alive(self) -> None:
        # The process is not reaped here, since its id must stay ours until `close`.
        exited = psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        if exited and not self._reader.is_alive():
            raise LinkLostError("the game exited, and so fell silent")

    def hear_out(self) -> None:
        """Let a failing game finish its output: it may have said goodbye before it said why."""
        self._reader.join(LAST_WORDS_SECONDS)

    def close(self) -> None:
        """Ask the game to exit, and then kill whatever is left of it."""
        if self._process.returncode is not None:
            return
        try:
            cast(IO[str], self._process.stdin).close()
            self._reader.join(EXIT_SECONDS)  # the output ends when the game does
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._guard.kill()  # before the game's process id is free for reuse
            self._guard.communicate()
            self._process.wait()
        self._reader.join(LAST_WORDS_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, output: IO[str]) -> None:
        after_error = False
        with output:
            while line := output.readline(MAX_LINE_LENGTH):
                text = printable(_COLOUR.sub("", line).rstrip().expandtabs(4))
                if text.startswith(LOADING):
                    self._loading = True
                    continue
                if text.startswith(NOTE):
                    self.notes = [*self.notes, text.removeprefix(NOTE)][:KEPT_LINES]
                    continue
                self._lines.append(text)
                if after_error and text.startswith(" "):  # says where it happened
                    self.errors[-1] += f"\n{text}"
                    after_error = False
                elif after_error := bool(_ERROR.match(text)) and len(self.errors) < KEPT_LINES:
                    self._note_error(text)
                elif text.startswith(WARNING) and len(self.warnings) < KEPT_LINES:
                    self.warnings.append(text.removeprefix(WARNING))
                elif self._address is None and (found := _LISTENING.match(text)):
                    self._address = found[1]
                    self._settled.set()
        self._settled.set()

    def _note_error(self, text: str) -> None:
        self.errors.append(text)
        if "SCRIPT ERROR:" in text:
            self._why_not = "the game printed an error and did not listen"
            timer = threading.Timer(SCRIPT_ERROR_SECONDS, self._settled.set)
            timer.daemon = True
            timer.start()
