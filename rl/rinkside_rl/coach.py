"""The bookkeeping between workers and learner: what to ask for, and what to learn from.

Imports no Ray. The algorithm carries its assignments, fragments and updates to and fro.
"""

import copy
import dataclasses
import logging
import math
import secrets
from collections import Counter, deque
from typing import NamedTuple

from rinkside_envs.game import Game
from rinkside_proto.errors import GameError, UserError
from rinkside_rl.batch import Assignment, Batch, Fragment, Result, Sums
from rinkside_rl.checkpoint import Checkpoint, Progress
from rinkside_rl.clock import awake_seconds
from rinkside_rl.games import locate
from rinkside_rl.habits import Habits
from rinkside_rl.league import League
from rinkside_rl.network import Network
from rinkside_rl.policy import About, Experience, Policy
from rinkside_rl.settings import Settings, as_mix
from rinkside_rl.tensorfile import Tensors

MAX_LAG = 2  # updates
HABIT_MEMORY = 0.9  # the share of the counts that is kept at each fragment
MAX_DIVERGED = 5  # updates in a row
MAX_CRASHES = 3  # of one worker, with no steps between them
RECENT_MATCHES = 200  # that a policy's `experience` describes
# However slow the game, a run with a time limit gets about this many updates.
MIN_UPDATES, MIN_WAIT_SECONDS = 4, 5.0
# An update waits for this share of the requests that are out. With less, a quick learner would
# finish several updates during each fragment, and most fragments would arrive too old.
QUORUM = 2 / 3

log = logging.getLogger(__name__)


class Update(NamedTuple):
    """The learner's answer."""

    health: dict[str, float] | None  # None if it went infinite and was undone
    weights: Tensors
    moments: Tensors
    seconds: float


def first_checkpoint(settings: Settings, game: Game) -> Checkpoint:
    network = Network(game.spaces, settings.model.hidden)
    network.initialize(settings.seed)
    about = About(game.info.name, game.info.rules_version, game.spaces, settings.model.hidden)
    # It plays as it does in training, until an exam shows that the likeliest action is as good.
    return Checkpoint(Policy(about, network.weights()).changed(stochastic=True))


class Coach:
    def __init__(self, settings: Settings, game: Game, start: Checkpoint) -> None:
        self.settings = settings
        about = dataclasses.replace(start.policy.about, settings=settings.model_dump(mode="json"))
        self.policy = Policy(about, start.policy.weights)
        self.moments = start.optimizer
        self.updates = start.progress.updates
        self.league = League(settings, game, start)
        self.sums = Sums()  # since the last report, as are the results
        self.results: Counter[Result] = Counter()
        self.habits: Habits | None = None  # recent ones
        self.troubles: dict[int, str] = {}  # by worker
        self.messages: list[str] = []  # for the user, since the last report
        self.realtime: set[int] = set()  # the workers whose games do not wait
        self.started_at: float | None = None  # when the first worker answered
        self._game = game
        self._run = secrets.randbits(63)
        self._seconds_before = start.progress.seconds
        self._pending: list[Batch] = []
        self._delivered: dict[int, int] = {}  # the update at each worker's last batch
        self._diverged = 0
        self._crashes: Counter[int] = Counter()
        self._recent: deque[Sums] = deque()  # of the fragments in which the latest matches ended
        self._longest = about.experience.longest if about.experience else 0
        self._patience = max((settings.stop.seconds or math.inf) / MIN_UPDATES, MIN_WAIT_SECONDS)
        self._updated_at = 0.0  # seconds
        mixes = [as_mix(settings.at_stage(n).opponent) for n in range(len(settings.curriculum) + 1)]
        bots_only = all(name in game.info.bots for mix in mixes for name in mix)
        self._places = tuple(
            locate(settings, settings.matches_per_worker, host, one_seat=bots_only)
            for host in range(len(settings.hosts) or 1)
        )

    @property
    def steps(self) -> int:
        return self.policy.about.steps

    @property
    def seconds(self) -> float:
        """Of training, since this coach took over."""
        return 0.0 if self.started_at is None else awake_seconds() - self.started_at

    @property
    def silent_hosts(self) -> list[str]:
        """The running games that were asked, and never gave a step."""
        hosts, asked = self.settings.hosts, self.troubles.keys() - self._delivered.keys()
        return [host for worker, host in enumerate(hosts, 1) if worker in asked]

    def start_clock(self) -> None:
        if self.started_at is None:
            self.started_at = awake_seconds()

    def checkpoint(self) -> Checkpoint:
        seconds = self._seconds_before + self.seconds
        progress = Progress(self.updates, seconds, copy.deepcopy(self.league.standing))
        pool = {name: policy.weights for name, policy in self.league.pool.items()}
        return Checkpoint(self.policy, self.moments, progress, pool)

    def assignment(self) -> Assignment:
        league = self.league
        policy = Policy(dataclasses.replace(self.policy.about, settings={}), self.policy.weights)
        stage = league.standing.stage
        return Assignment(
            self._run,
            self._game,
            league.settings,
            stage,
            self._places,
            policy,
            self.updates,
            *league.lineup(),
            self._patience,
        )

    def receive(self, worker: int, fragment: Fragment) -> None:
        if fragment.run != self._run:
            return
        self.messages += fragment.output.splitlines()
        if fragment.failure:
            raise fragment.failure
        self._crashes[worker] += fragment.crashed
        if self._crashes[worker] >= MAX_CRASHES:
            raise GameError(f"a worker died {MAX_CRASHES} times in a row: {fragment.trouble}")
        self.start_clock()
        if fragment.trouble != self.troubles.get(worker, ""):
            log.warning("worker %d: %s", worker, fragment.trouble or "playing again")
            self.troubles[worker] = fragment.trouble
        (self.realtime.add if fragment.realtime else self.realtime.discard)(worker)
        self.sums.add(fragment.sums)
        self.results += fragment.results
        self.league.record(fragment.results)
        self._remember(fragment)
        if fragment.habits:
            self.habits = fragment.habits.after(self.habits, HABIT_MEMORY)
        if fragment.batch is None:
            return
        self._delivered[worker], self._crashes[worker] = self.updates, 0
        self.sums["fragments"] += 1
        self.sums["steps_sampled"] += int(fragment.batch.acting.sum())
        if (lag := self.updates - fragment.version) > MAX_LAG:
            self.sums["fragments_dropped"] += 1
        else:
            self.sums["lag"] += lag
            self._pending.append(fragment.batch)

    def ready_batches(self) -> list[Batch]:
        """All that has arrived, once that is enough for an update."""
        active = [
            w for w, update in self._delivered.items() if self.updates - update <= 2 * MAX_LAG
        ]
        requests = len(active) + len(self.realtime.intersection(active))
        rows = sum(len(batch.acting) for batch in self._pending)
        full = rows >= self.settings.ppo.batch or self.seconds - self._updated_at >= self._patience
        enough = full and len(self._pending) >= math.ceil(QUORUM * requests)
        return self._pending if enough else []

    def lose(self, lost: list[Batch]) -> None:
        """Drop batches of `ready_batches` that never reached the learner."""
        self._pending = [b for b in self._pending if not any(b is gone for gone in lost)]
        self.sums["fragments_dropped"] += len(lost)

    def learned(self, update: Update) -> None:
        """Take the learner's answer to `ready_batches`."""
        batches, self._pending = self._pending, []
        self.sums["seconds_learning"] += update.seconds
        if update.health is None:
            self._note_divergence()
            return
        steps = sum(int(batch.acting.sum()) for batch in batches)
        about = dataclasses.replace(
            self.policy.about, steps=self.steps + steps, experience=self._experience()
        )
        self._updated_at, stage = self.seconds, self.league.standing.stage
        self.policy, self.moments = Policy(about, update.weights), update.moments
        self.updates += 1
        self._diverged = 0
        self.sums.add(Sums({f"ppo/{name}": value for name, value in update.health.items()}))
        self.sums.add(Sums(updates=1, steps=steps))
        self.league.advance(self.policy)
        if self.league.standing.stage != stage:
            self._recent.clear()

    def _remember(self, fragment: Fragment) -> None:
        self._longest, recent = max(self._longest, fragment.longest), self._recent
        if fragment.sums["matches"]:
            recent.append(fragment.sums)
            while sum(sums["matches"] for sums in recent) - recent[0]["matches"] >= RECENT_MATCHES:
                recent.popleft()

    def _experience(self) -> Experience | None:
        matches, total, squares = (
            sum(sums[name] for sums in self._recent)
            for name in ("matches", "return", "return_squared")
        )
        if not matches:
            return self.policy.about.experience
        opponent, *others = as_mix(self.settings.opponent)
        plain = not others and self.league.settings is self.settings
        deviation = math.sqrt(max(squares / matches - (total / matches) ** 2, 0))
        return Experience(opponent * plain, int(matches), total / matches, deviation, self._longest)

    def _note_divergence(self) -> None:
        log.warning("an update went infinite and was undone")
        self.sums["updates_undone"] += 1
        self._diverged += 1
        if self._diverged >= MAX_DIVERGED:
            raise UserError(
                f"{MAX_DIVERGED} updates in a row went infinite and were undone; lower ppo.lr, "
                "and check the task for huge or NaN observations and rewards"
            )
