"""A bad network, without a socket or a clock: it loses, repeats, reorders and delays."""

import heapq
import itertools
import math
import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Weather:
    """What happens to each datagram, in each direction."""

    drop: float = 0.0  # the share that is lost
    duplicate: float = 0.0  # the share that arrives twice
    reorder: float = 0.0  # the share that is held back, so that later ones overtake it
    hold: float = 0.005  # the most seconds for which one is held back
    round_trip: float = 0.0  # seconds, half of them in each direction
    seed: int = 0


CLEAR = Weather()
STORM = Weather(drop=0.2, duplicate=0.1, reorder=0.1, round_trip=0.001, seed=1)


class InFlight:
    """Whatever has been sent through some weather and has not arrived yet."""

    def __init__(self, weather):
        self._weather = weather
        self._chance = random.Random(weather.seed).random
        self._order = itertools.count()
        self._heap = []

    @property
    def deadline(self):
        return self._heap[0][0] if self._heap else math.inf

    def send(self, item, now):
        weather, rng = self._weather, self._chance
        if rng() < weather.drop:
            return
        for _ in range(1 + (rng() < weather.duplicate)):
            held = rng() * weather.hold if rng() < weather.reorder else 0
            due = now + weather.round_trip / 2 + held
            heapq.heappush(self._heap, (due, next(self._order), item))

    def arrivals(self, now):
        while self._heap and self._heap[0][0] <= now:
            yield heapq.heappop(self._heap)[2]
