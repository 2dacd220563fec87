"""Plays a game with random actions, and keeps count of what happens."""

import fnmatch
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Floats, Game, Ints
from rinkside_envs.random_controller import RandomController
from rinkside_proto import End, Link
from rinkside_proto.errors import ProtocolError
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import as_values
from rinkside_rl.check.role_view import RoleView
from rinkside_rl.config.settings import Settings, as_mix

MIN_STEPS = 500  # of lockstep, even when all is well by then: some faults take time to show


@dataclass(frozen=True)
class Limits:
    steps: int
    seconds: float
    wait: float | None = None
    allowed: tuple[str, ...] = ()  # patterns of the names that need not move

    def allows(self, name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in self.allowed)


class RandomPlay:
    """Every client's seat acts at random. The same seed makes the same requests and commands."""

    def __init__(self, game: Game, link: Link, settings: Settings) -> None:
        self.env, self._settings = Env(game, link), settings
        self._random = np.random.default_rng(settings.seed)
        self._player = {
            role: RandomController(own, self._random) for role, own in game.by_role.items()
        }
        bots = [name for name in as_mix(settings.opponent) if name in game.info.bots]
        has_every_seat = len(link.seats) == game.info.seats
        self._opponent: Contestant | None = (
            bots[0] if bots else self._player if has_every_seat else None
        )

    def begin(self, slots: Ints) -> None:
        seeds = self._random.integers(MAX_WHOLE_NUMBER, size=len(slots))
        max_delay = int(self._settings.link.max_delay * self.env.link.game.decision_ticks)
        delays = self._random.integers(max_delay + 1, size=len(slots))
        options = self._settings.options
        self.env.begin(
            slots, seeds, self._opponent, player=self._player, options=options, delays=delays
        )

    def checksums(self) -> bytes:
        """Eight bytes for each field of the game's channels, over all its records."""
        sums = []
        for channel in self.env.game.info.channels:
            # Adding 0 clears the sign of a zero, which the link does not count as a change.
            values = (
                as_values(self.env.link.board[channel.name]).reshape(-1, len(channel.fields)) + 0
            )
            bits = values.view(f"u{values.itemsize}")
            sums.append(np.arange(1, 2 * len(bits), 2, dtype=np.uint64) ** 3 @ bits)
        return np.concatenate(sums).tobytes()


class Survey:
    """What random play has shown so far."""

    def __init__(self, game: Game, link: Link, settings: Settings, limits: Limits) -> None:
        self.game, self.link, self.settings, self.limits = game, link, settings, limits
        self._play = RandomPlay(game, link, settings)
        self.players = self._play.env.size
        self.views = {role: RoleView(self._play.env, role) for role in self._play.env.roles}
        self.names = tuple(name for view in self.views.values() for name in view.names)
        inputs, terms = len(self.names), len(game.rewards)
        self.low, self.high = np.full(inputs, np.inf), np.full(inputs, -np.inf)
        self.fired = np.zeros(terms, bool)
        self.left_over = np.zeros(terms, bool)  # the total was not 0 when a match began
        self.has_ended = np.zeros(link.matches, bool)
        self.lengths: list[int] = []  # of the ended matches, in steps
        self.ends: Counter[End] = Counter()
        self.results: Counter[int] = Counter()
        self.decisions = 0
        self.step_seconds: list[float] = []
        self.bad_start = ""  # how a request for a match first went wrong
        self.split_teams = 0  # matches in which teammates had different results
        self._began_at = np.zeros(link.matches, int)
        counts = {
            name for view in self.views.values() for name in view.counts
        }  # a fixed one is fine
        self._needed_inputs = np.array([not (n in counts or limits.allows(n)) for n in self.names])
        earnable = {term for role in self.views for term in game.by_role[role].rewards}
        needed = (t for t in earnable if settings.rewards[t] and t not in game.unreported)
        self._needed_terms = np.isin([*game.rewards], [t for t in needed if not limits.allows(t)])

    @property
    def steps(self) -> int:
        return len(self.step_seconds)

    @property
    def constant(self) -> Ints:
        """The observations that should have changed by now, and have not."""
        return np.flatnonzero(self._needed_inputs & (self.low >= self.high)).astype(np.int32)

    @property
    def constant_features(self) -> list[str]:
        """Of entities. A sensor's list has some that may well never change, such as a velocity."""
        features = {name for view in self.views.values() for name in view.features}
        return [self.names[index] for index in self.constant if self.names[index] in features]

    @property
    def has_constant_inputs(self) -> bool:
        """Apart from features of a list in which others have changed."""
        lists = {name.rpartition(".")[0] for name in self.constant_features}
        changed = np.compress(self.low < self.high, self.names).tolist()
        alive = {name.rpartition(".")[0] for name in changed}
        return len(self.constant) > len(self.constant_features) or not lists <= alive

    @property
    def silent(self) -> Ints:
        """The reward terms that should have fired by now, and have not."""
        return np.flatnonzero(self._needed_terms & ~self.fired).astype(np.int32)

    def run(self, interrupted: Callable[[], bool]) -> None:
        """Play until there is nothing left to wait for, or a limit is reached."""
        starting = self._play.env.slots
        deadline = time.monotonic() + self.limits.seconds
        while not (interrupted() or self.bad_start or self._has_seen_all()):
            if len(starting):
                self._play.begin(starting)
                self._began_at[starting] = self.steps + 1
            before = time.perf_counter()
            ended = self._play.env.step()
            self.step_seconds.append(time.perf_counter() - before)
            if len(starting) and not self.link.realtime:  # where a start takes exactly one step
                self._note_starts(starting)
            self._note_state()
            self._note_ends(ended)
            starting = ended
            if self.steps >= self.limits.steps or time.monotonic() > deadline:
                break
        unseen = self.low > self.high  # the features of a list that stayed empty
        self.low[unseen] = self.high[unseen] = 0

    def _has_seen_all(self) -> bool:
        long_enough = self.link.realtime or self.steps >= MIN_STEPS
        unseen = self.has_constant_inputs + self.silent.size + np.count_nonzero(~self.has_ended)
        return long_enough and not unseen

    def _note_starts(self, slots: Ints) -> None:
        match, request = self.link.board["match"][slots], self.link.request[slots]
        for name in request.dtype.names or ():
            if (wrong := match[name] != request[name]).any():
                got, asked = match[name][wrong][0], request[name][wrong][0]
                self.bad_start = f"match.{name} was {got:.8g}, not the requested {asked:.8g}"
                return
        if (match["end"] != End.RUNNING).any():
            self.bad_start = "the new match had ended already"
        self.left_over |= self._play.env.totals[self._play.env.rows_in(slots)].any(axis=0)

    def _note_state(self) -> None:
        env = self._play.env
        tables = [table for view in self.views.values() for table in view.look()]
        start = 0
        for table in tables:
            own = slice(start, start := start + table.shape[1])
            if table.size:
                _require_finite("observation", table, self.names[own])
                columns = np.ascontiguousarray(table.T)  # NumPy reduces long rows far faster
                np.minimum(self.low[own], columns.min(axis=1), out=self.low[own])
                np.maximum(self.high[own], columns.max(axis=1), out=self.high[own])
        _require_finite("reward term", env.totals, tuple(self.game.rewards))
        self.fired |= env.terms[self._began_at[env.players.slots] < self.steps].any(axis=0)
        self.decisions += int(env.acting.sum())

    def _note_ends(self, slots: Ints) -> None:
        env = self._play.env
        self.has_ended[slots] = True
        self.lengths += (self.steps - self._began_at[slots]).tolist()
        self.ends.update(map(End, env.match_end[slots].tolist()))
        self.results.update(env.results(slots).astype(int).tolist())
        info, results = self.game.info, self.link.board["seats"]["result"][slots]
        firsts = np.array([seats[0] for seats in info.team_seats])[info.team_of]
        self.split_teams += int((results != results[:, firsts]).any(1).sum())


def _require_finite(kind: str, values: Floats, names: tuple[str, ...]) -> None:
    """The link refuses such a value from the game, but a user's task may make one."""
    if not np.isfinite(values).all():
        slot, column = np.argwhere(~np.isfinite(values))[0]
        raise ProtocolError(
            f"the task's {kind} {names[column]} is {values[slot, column]} in slot {slot}"
        )
