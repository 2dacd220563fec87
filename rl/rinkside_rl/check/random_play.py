"""Plays a game with random actions, and keeps count of what happens."""

import fnmatch
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Floats, Game, Ints, Players
from rinkside_envs.observer import observe_groups
from rinkside_envs.spaces import MASK
from rinkside_proto import End, Link
from rinkside_proto.errors import ProtocolError
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import Board, Records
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
        self.env = Env(game, link)
        self._spaces, self._task, self._settings = game.spaces, game.task(), settings
        self._choices = [len(choices) for choices in game.spaces.actions.values()]
        self._random = np.random.default_rng(settings.seed)
        bots = [name for name in as_mix(settings.opponent) if name in game.info.bots]
        has_every_seat = len(link.seats) == game.info.seats
        self._opponent: Contestant | None = (
            bots[0] if bots else self._control if has_every_seat else None
        )

    def begin(self, slots: Ints) -> None:
        seeds = self._random.integers(MAX_WHOLE_NUMBER, size=len(slots))
        max_delay = int(self._settings.link.max_delay * self.env.link.game.decision_ticks)
        delays = self._random.integers(max_delay + 1, size=len(slots))
        self.env.begin(slots, seeds, self._opponent, options=self._settings.options, delays=delays)

    def step(self) -> Ints:
        self.env.act(self._actions(self.env.link.board, self.env.players))
        return self.env.step()

    def _control(self, board: Board, players: Players, commands: Records) -> None:
        self._task.command(board, players, self._actions(board, players), commands)

    def _actions(self, board: Board, players: Players) -> Floats:
        actions = self._random.random((len(players.slots), self._spaces.action_width))
        branches = len(self._choices)
        actions[:, :branches] = np.floor(actions[:, :branches] * self._choices)
        actions[:, branches:] = 2 * actions[:, branches:] - 1
        if self._spaces.masked and branches:
            groups = self._spaces.allocate(len(actions))
            observe_groups(self._task, self._spaces, board, players, groups)
            draws = groups[MASK] + self._random.random(groups[MASK].shape)
            for branch, own in enumerate(np.hsplit(draws, np.cumsum(self._choices))[:-1]):
                actions[:, branch] = own.argmax(1)
        return actions.astype(np.float32)


class Survey:
    """What random play has shown so far."""

    def __init__(self, game: Game, link: Link, settings: Settings, limits: Limits) -> None:
        self.game, self.link, self.settings, self.limits = game, link, settings, limits
        spaces = game.spaces
        # A grid is followed by layer, and a list by its length and its features.
        self.names = (
            *spaces.observations,
            *(f"{grid.name}.{layer}" for grid in spaces.grids for layer in grid.layers),
            *(f"{e.name}.{name}" for e in spaces.entities for name in ("count", *e.features)),
        )
        inputs, terms = len(self.names), len(game.rewards)
        self.allowed = np.zeros(sum(map(len, spaces.actions.values())), bool)  # by any mask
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
        self._play = RandomPlay(game, link, settings)
        self._inputs = np.empty((link.matches, len(spaces.observations)), np.float32)
        self._groups = spaces.allocate(link.matches)
        self._began_at = np.zeros(link.matches, int)
        counts = {f"{each.name}.count" for each in spaces.entities}  # a fixed number is fine
        self._needed_inputs = np.array([not (n in counts or limits.allows(n)) for n in self.names])
        self._needed_terms = np.array(
            [bool(settings.rewards[term]) and not limits.allows(term) for term in game.rewards]
        )

    @property
    def steps(self) -> int:
        return len(self.step_seconds)

    @property
    def constant(self) -> Ints:
        """The observations that should have changed by now, and have not."""
        return np.flatnonzero(self._needed_inputs & (self.low >= self.high)).astype(np.int32)

    @property
    def silent(self) -> Ints:
        """The reward terms that should have fired by now, and have not."""
        return np.flatnonzero(self._needed_terms & ~self.fired).astype(np.int32)

    def run(self, interrupted: Callable[[], bool]) -> None:
        """Play until there is nothing left to wait for, or a limit is reached."""
        starting = self._play.env.players.slots
        deadline = time.monotonic() + self.limits.seconds
        while not (interrupted() or self.bad_start or self._has_seen_all()):
            if len(starting):
                self._play.begin(starting)
                self._began_at[starting] = self.steps + 1
            before = time.perf_counter()
            ended = self._play.step()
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
        unseen = self.constant.size + self.silent.size + np.count_nonzero(~self.has_ended)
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
        self.left_over |= self._play.env.totals[slots].any(axis=0)

    def _note_state(self) -> None:
        env = self._play.env
        env.observe(self._inputs)
        env.observe_groups(groups := self._groups)
        tables = [self._inputs]
        tables += [groups[grid.name].reshape(-1, len(grid.layers)) for grid in env.spaces.grids]
        for entities in env.spaces.entities:
            present = groups[entities.name][..., 0] != 0
            tables += [present.sum(1, keepdims=True), groups[entities.name][present][:, 1:]]
        start = 0
        for table in tables:
            own = slice(start, start := start + table.shape[1])
            if table.size:
                _require_finite("observation", table, self.names[own])
                columns = np.ascontiguousarray(table.T)  # NumPy reduces long rows far faster
                np.minimum(self.low[own], columns.min(axis=1), out=self.low[own])
                np.maximum(self.high[own], columns.max(axis=1), out=self.high[own])
        if MASK in groups:
            self.allowed |= groups[MASK][env.acting].any(axis=0)
        _require_finite("reward term", env.totals, tuple(self.game.rewards))
        self.fired |= env.terms[self._began_at < self.steps].any(axis=0)
        self.decisions += int(env.acting.sum())

    def _note_ends(self, slots: Ints) -> None:
        env = self._play.env
        self.has_ended[slots] = True
        self.lengths += (self.steps - self._began_at[slots]).tolist()
        self.ends.update(map(End, env.end[slots].tolist()))
        self.results.update(env.results(slots).astype(int).tolist())


def _require_finite(kind: str, values: Floats, names: tuple[str, ...]) -> None:
    """The link refuses such a value from the game, but a user's task may make one."""
    if not np.isfinite(values).all():
        slot, column = np.argwhere(~np.isfinite(values))[0]
        raise ProtocolError(
            f"the task's {kind} {names[column]} is {values[slot, column]} in slot {slot}"
        )
