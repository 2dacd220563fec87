"""What `rinkside play` does: finds the game and the opponent, and seats a person."""

import contextlib
import dataclasses
import itertools
import shlex
from pathlib import Path

import numpy as np

from rinkside_envs.connection import connect, join
from rinkside_envs.display_names import PERSON, STRANGER, short_name
from rinkside_envs.env import Env
from rinkside_envs.game import Game
from rinkside_envs.replay.recorder import Recorder
from rinkside_envs.seating import one_seat
from rinkside_envs.viewer.camera import Camera
from rinkside_envs.viewer.live import hosted_game
from rinkside_envs.viewer.playing import Session
from rinkside_envs.viewer.window import FRAMES_PER_SECOND, Window
from rinkside_proto import Link
from rinkside_proto.errors import UserError
from rinkside_proto.limits import MAX_SEATS, MAX_WHOLE_NUMBER
from rinkside_rl.config.games import locate
from rinkside_rl.config.settings import Settings
from rinkside_rl.evaluation.adjustment import UNCHANGED, Adjustment
from rinkside_rl.evaluation.demonstrator import Demonstrator
from rinkside_rl.evaluation.players import contestant, game_of, load_player
from rinkside_rl.storage.demonstration_file import SUFFIX

INTERVAL = 1 / FRAMES_PER_SECOND


def play_in_window(
    name: str | None,
    experiment: str | None,
    *,
    teammate: str | None = None,
    address: str = "",
    adjustment: Adjustment = UNCHANGED,
    record: Path | None,
    matches: int | None,
    seed: int | None,
) -> None:
    settings, game = _find_game(name, teammate, experiment, address)
    camera = Camera(game.info.name)
    if name is None and not address:
        name = game.info.bots[-1] if game.info.bots and game.info.seats > 1 else None
    if name is None and adjustment:
        raise UserError(f"{adjustment.option} adjusts a policy, so name one to play against")
    opponent = None if name is None else contestant(load_player(name, game), game, adjustment)
    shown = STRANGER if name is None else short_name(name)
    if teammate and len(game.info.team_seats) == game.info.seats:
        raise UserError(f"--with names your teammates, but in {game.info.name} you have none")
    mate = contestant(load_player(teammate, game), game) if teammate else None
    recorder: Recorder | Demonstrator | None = None
    if record and record.suffix == SUFFIX:
        recorder = Demonstrator(game, record, PERSON)
    elif record:
        recorder = Recorder(game, record, PERSON, shown, teammate)
    random = np.random.default_rng(seed)
    seeds = (int(random.integers(MAX_WHOLE_NUMBER)) for _ in itertools.count())
    with (
        _connect(
            settings, address, not isinstance(opponent, str | None), whole_team=bool(mate)
        ) as link,
        Window(camera, game.info.name) as window,
        recorder or contextlib.nullcontext(),
    ):
        env = Env(game, link, one_seat(link))
        note = recorder.note if recorder else None
        session = Session(
            window, env, opponent, shown, note, mate, teammate and short_name(teammate)
        )
        results = itertools.islice(session.play(seeds, settings.options), matches)
        for number, result in enumerate(results, start=1):
            print(f"match {number}: {result}", flush=True)
    if isinstance(recorder, Demonstrator):
        print(recorder.describe())
    elif recorder and recorder.saved:
        print(f"watch the last one again: rinkside watch {shlex.quote(str(recorder.saved[-1]))}")


def _find_game(
    name: str | None, teammate: str | None, experiment: str | None, address: str
) -> tuple[Settings, Game]:
    """A running host says which game it plays, unless a policy or an experiment does."""
    if address and not experiment:
        with join(address, seats=0) as link:
            game = hosted_game(link)
        if {name, teammate} <= {None, *game.info.bots}:
            return Settings(game=game.info.name), game
    return game_of([name or "", teammate or ""], experiment, address)


def _connect(
    settings: Settings, address: str, every_seat: bool, whole_team: bool
) -> contextlib.AbstractContextManager[Link]:
    if address:
        seats, whole_team = MAX_SEATS if every_seat else 1, whole_team and not every_seat
        return join(address, seats=seats, whole_team=whole_team, interval=INTERVAL)
    endpoint = locate(settings, matches=1)
    return connect(dataclasses.replace(endpoint, realtime=True, interval=INTERVAL))
