"""A link for a game that may misbehave: it never waits for ever, and it can repeat itself."""

import time
from typing import Any

from rinkside_proto import Link

SETTLE_SECONDS = 0.25  # for a frame that nobody asked for to show itself


class Probe(Link):
    def __init__(self, address: str, answer_seconds: float, **options: Any) -> None:
        super().__init__(address, patience=answer_seconds, **options)
        self.repeating = False  # whether each command also arrives twice, and once more late

    def step(self) -> None:
        if self.realtime:
            return super().step()
        self._end.answer()
        datagrams = self._end.poll(time.monotonic())
        self._send(datagrams * (1 + self.repeating))
        self._await_frame(stall_seconds=0)
        self._send(datagrams * self.repeating)
        return None

    def settled_frame(self) -> int:
        """The game's newest frame, after it has had time to send any that it holds back."""
        self._send([self._end.stream.heartbeat()])  # acknowledges the frame on the board
        self.listen(SETTLE_SECONDS)
        return self.frame

    def _send(self, datagrams: list[bytes]) -> None:
        for data in datagrams:
            self._socket.send(data, self._address)
