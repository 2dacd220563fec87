"""Lets Ctrl-C and SIGTERM end a run between two updates, and ends one that does not respond."""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

from rinkside_rl.storage.location import finish_uploads

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE_SECONDS = 3.5  # for an orderly end


class Interruption:
    """`conclude` saves and reports. It is called from a thread if the command does not end in time.

    The main thread may be stuck in Ray, as after a node has died. Exiting from under it leaves
    nothing behind, since Ray's processes and the games end when this one does. `notify` is
    called at the first signal.
    """

    def __init__(
        self, conclude: Callable[[], None], notify: Callable[[], None] = lambda: None
    ) -> None:
        self.status = 0  # the shell's exit status for the signal, once there has been one
        self.patient = True  # otherwise a signal raises KeyboardInterrupt where the code stands
        self._jobs, self._notify = [conclude], notify
        self._concluding, self._stdout = threading.Lock(), sys.stdout
        self._signals = [  # under nohup, SIGHUP is not among them
            s for s in SIGNALS if s != signal.SIGHUP or signal.getsignal(s) != signal.SIG_IGN
        ]
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        threading.Thread(target=self._listen, name="interruption", daemon=True).start()
        signal.set_wakeup_fd(self._writer.fileno())
        for number in self._signals:
            signal.signal(number, self._handle)

    def conclude(self) -> None:
        """Once, from whichever thread comes first."""
        with self._concluding, contextlib.redirect_stdout(self._stdout):
            while self._jobs:
                self._jobs.pop()()
                self._stdout.flush()

    def __call__(self) -> bool:
        return bool(self.status)

    def _handle(self, number: int, _frame: object) -> None:
        self.status = self.status or 128 + number
        if not self.patient:
            raise KeyboardInterrupt

    def _listen(self) -> None:
        timer = None
        for [number] in iter(lambda: self._reader.recv(1), b""):
            if timer and number == signal.SIGINT:
                self._exit(upload=False)
            elif not timer and number in self._signals:
                self.status = self.status or 128 + number
                timer = threading.Timer(GRACE_SECONDS, self._exit, kwargs={"upload": True})
                timer.start()  # a daemon, like this thread
                with contextlib.suppress(OSError):
                    self._notify()

    def _exit(self, upload: bool) -> None:
        status = self.status
        try:
            try:
                self.conclude()
            finally:
                if upload:
                    finish_uploads()
        except Exception as error:
            status = 1
            print(f"rinkside: {error}", file=sys.stderr, flush=True)
        finally:
            os._exit(status)


def interrupt_at_input() -> None:
    """Treat any standard input, or its end, as Ctrl-C. Not every program can send a signal."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait, name="input", daemon=True).start()
