"""Lets Ctrl-C and SIGTERM end a run between two updates, so that it can save."""

import signal

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interruption:
    def __init__(self) -> None:
        self.status = 0  # the shell's exit status for the signal, once there has been one
        self.patient = True  # otherwise a signal raises KeyboardInterrupt where the code stands
        self._signals = [
            s for s in SIGNALS if s != signal.SIGHUP or signal.getsignal(s) != signal.SIG_IGN
        ]
        self.arm()

    def arm(self) -> None:
        """Take the signals. Call again after starting Ray, which takes SIGTERM for itself."""
        for number in self._signals:  # under nohup, SIGHUP is not among them
            signal.signal(number, self._handle)

    def __call__(self) -> bool:
        return bool(self.status)

    def _handle(self, number: int, _frame: object) -> None:
        insisting = self.status and number == signal.SIGINT
        self.status = 128 + number
        if insisting or not self.patient:
            raise KeyboardInterrupt
