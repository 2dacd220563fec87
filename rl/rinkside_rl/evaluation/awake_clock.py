"""A clock that stands still while this process is suspended, as by Ctrl-Z."""

import functools
import threading
import time

TICK_SECONDS = 0.2
MAX_GAP_SECONDS = 1.0  # between two ticks; a longer one was a suspension


class _Clock:
    def __init__(self) -> None:
        self._reading = 0.0, time.monotonic()  # at the last tick, and when that was
        threading.Thread(target=self._tick, name="clock", daemon=True).start()

    def read(self) -> tuple[float, float]:
        (seconds, then), now = self._reading, time.monotonic()
        return seconds + min(now - then, MAX_GAP_SECONDS), now

    def _tick(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            self._reading = self.read()


_clock = functools.cache(_Clock)


def awake_seconds() -> float:
    """Since some fixed moment, like `time.monotonic`."""
    return _clock().read()[0]
