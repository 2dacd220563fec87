"""`rinkside watch RUN --live`: the run's newest policy plays in the game's own window."""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rinkside_envs.display_names import RESULTS
from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Game
from rinkside_envs.launcher import WINDOW_VARIABLE, HostProcess
from rinkside_envs.registry import game_names
from rinkside_envs.seating import one_team, seats_of, with_teammates
from rinkside_proto import Link, LinkError
from rinkside_proto.errors import GameError, UserError
from rinkside_proto.limits import FIRST_STEP_SECONDS, MAX_SEATS, MAX_WHOLE_NUMBER
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.games import find_game, launch_command
from rinkside_rl.config.resolution import resolve
from rinkside_rl.config.settings import Settings
from rinkside_rl.evaluation.adjustment import Adjustment
from rinkside_rl.evaluation.players import contestant, load_player, usual_rivals
from rinkside_rl.model.policy import Policy
from rinkside_rl.storage.run_folder import POLICY, fitting_policy, saved_settings

LOOK_SECONDS = 1.0  # between two looks for a newer policy
STALE_SECONDS = 60.0  # a match that keeps a newer policy waiting for this long is cut short


class NewestPolicy:
    def __init__(self, run: Path, game: Game) -> None:
        self._file, self._game = run / POLICY, game
        self._read_at = 0
        if not self._file.is_file():
            print("waiting for the run's first checkpoint", flush=True)
        while not self._file.is_file():
            if not run.is_dir():
                raise UserError(f"{run} is gone, since its run failed before it had learned")
            time.sleep(LOOK_SECONDS)
        self.read()

    @property
    def is_outdated(self) -> bool:
        return self._file.stat().st_mtime_ns != self._read_at

    def read(self) -> Policy:
        if self.is_outdated:
            self._read_at = self._file.stat().st_mtime_ns
            self._policy = fitting_policy(self._file, self._game)
        return self._policy


def watch_run(
    run: Path,
    against: str | None,
    seed: int | None,
    experiment: str | None,
    adjustment: Adjustment,
    show: Callable[[Link], None],
) -> None:
    """`show` draws a built-in game, which has no window of its own, from a spectator's link."""
    settings = saved_settings(run)
    settings = load_settings(experiment) if experiment else settings
    if not (command := launch_command(settings)):
        raise UserError(f"{run} only attaches to running games; use `rinkside bot` with one")
    game = find_game(settings.model_copy(update={"hosts": ()}))
    if against and not game.info.has_rivals:
        raise UserError(f"{game.info.name} has no rival's seat, so --against does not apply")
    rival = against or game.info.strongest_bot
    newest = NewestPolicy(run, game)
    player = _Player(newest, game, resolve(settings, game), rival, adjustment, seed)
    contestant(newest.read(), game, adjustment)  # refuses a bad one before a window opens
    # Godot keeps its own pace in lockstep, and we keep that of a game with one tick a decision.
    lockstep = bool(settings.godot) or game.info.decision_ticks == 1
    window = {WINDOW_VARIABLE: "1"}
    with HostProcess(command, 1, realtime=not lockstep, variables=window) as host:

        def join(seats: int) -> Link:
            alive, wait = host.check_alive, FIRST_STEP_SECONDS
            return Link(host.address(), seats=seats, token=host.token, wait=wait, check_host=alive)

        try:
            with join(MAX_SEATS) as link, contextlib.suppress(KeyboardInterrupt):
                if settings.game not in game_names():
                    player.play(link)
                threading.Thread(target=player.play_until_closed, args=[link], daemon=True).start()
                with join(0) as spectator:
                    show(spectator)
        except LinkError as error:
            host.hear_out()
            if not player.matches or (host.errors and "the game quit" not in str(error)):
                raise GameError(f"the game failed: {error}\n{host.last_output}") from error


class _Player:
    """Plays match after match, each with the policy that is the newest when it starts."""

    def __init__(
        self,
        newest: NewestPolicy,
        game: Game,
        settings: Settings,
        rival: str | None,
        adjustment: Adjustment,
        seed: int | None,
    ) -> None:
        self._newest, self._game, self._settings = newest, game, settings
        self._rival = rival and load_player(rival, game)
        self._rng = np.random.default_rng(seed)
        self._adjustment = adjustment
        self.matches = 0  # that it has begun

    def play_until_closed(self, link: Link) -> None:
        with contextlib.suppress(LinkError, ValueError):  # a closed socket gives the latter
            self.play(link)

    def play(self, link: Link) -> None:
        game, info = self._game, self._game.info
        seats = with_teammates(info, seats_of(info, self._newest.read().trained))
        env = Env(game, link, one_team(link, seats))
        env.weights = game.weights(self._settings.rewards)
        while True:
            policy = self._newest.read()
            seeds = self._rng.integers(MAX_WHOLE_NUMBER, size=len(env.slots))
            own, options = contestant(policy, game, self._adjustment), self._settings.options
            env.begin(env.slots, seeds, self._rivals(policy), player=own, options=options)
            self.matches += 1
            if self._play_out(env):
                result = f"{RESULTS[int(env.results(env.slots)[0])]}, " * info.has_rivals
                trained = f"after {policy.metadata.steps:,} steps of training"
                print(f"{trained}: {result}return {env.returns.mean():.4g}", flush=True)

    def _rivals(self, policy: Policy) -> Contestant | None:
        """With no bot to meet, the policy plays itself."""
        rival = self._rival or (policy if self._game.info.has_rivals else None)
        return usual_rivals(policy, rival, self._game, int(self._rng.integers(2**31)))

    def _play_out(self, env: Env) -> bool:
        """Whether the match came to its end."""
        info, due, fresh_at = self._game.info, time.monotonic(), time.monotonic()
        paced = not (env.link.realtime or self._settings.godot)
        while 0 not in env.step():
            now = time.monotonic()
            if not self._newest.is_outdated:
                fresh_at = now
            elif now - fresh_at > STALE_SECONDS:
                return False
            due = max(due + paced / info.tick_rate, now)
            time.sleep(due - now)
        return True
