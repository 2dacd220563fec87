"""What `rinkside watch` does: finds the footage, then shows it or saves it."""

import math
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from rinkside_envs.connection import join
from rinkside_envs.random_controller import RANDOM
from rinkside_envs.replay.file import SUFFIX, is_replay, read_replay
from rinkside_envs.replay.playback import Playback
from rinkside_envs.viewer.camera import Camera, Footage
from rinkside_envs.viewer.gif import check_length, film
from rinkside_envs.viewer.live import Broadcast
from rinkside_envs.viewer.watching import Watcher
from rinkside_envs.viewer.window import Window
from rinkside_proto import Link
from rinkside_proto.errors import UserError, writing
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_rl.evaluation.adjustment import Adjustment


@dataclass(frozen=True)
class Showing:
    gif: Path | None
    start: float
    seconds: float
    speed: float
    overlay: bool

    def __post_init__(self) -> None:
        for name in ("start", "seconds", "speed"):
            if not math.isfinite(getattr(self, name)):
                raise UserError(f"--{name} should be a finite number")
        if self.gif:
            check_length(self.seconds, self.speed)
            if self.gif.suffix.lower() != ".gif" or self.gif.is_dir():
                raise UserError(f"--gif is {self.gif}, but should be a file that ends in .gif")
            if not os.access(self.gif.parent, os.W_OK):
                raise UserError(f"--gif is {self.gif}, but its folder is missing or read-only")


def names_replay(name: str) -> bool:
    return name.endswith(SUFFIX) or is_replay(Path(name))


def watch_replay(path: Path, showing: Showing) -> None:
    replay = read_replay(path)
    _show(Camera(replay.game.info.name), Playback(replay), path.name, showing)


def watch_players(
    player: str,
    against: str | None,
    seed: int | None,
    experiment: str | None,
    adjustment: Adjustment,
    showing: Showing,
) -> None:
    # These bring torch, which replays and hosts do without.
    from rinkside_rl.evaluation.clips import simulate_players
    from rinkside_rl.evaluation.players import game_of, load_player

    settings, game = game_of([player, against or ""], experiment)
    camera = Camera(game.info.name)
    if against and not game.info.has_rivals:
        what = "team" if game.info.seats > 1 else "seat"
        raise UserError(f"{game.info.name} has one {what}, so there is nobody to play against")
    rival = against or game.info.strongest_bot or RANDOM
    names = [rival if team else player for team in game.info.team_of]
    seed = secrets.randbelow(MAX_WHOLE_NUMBER) if seed is None else seed
    players = {name: load_player(name, game) for name in dict.fromkeys(names)}
    replay = simulate_players(
        game,
        [*map(players.__getitem__, names)],
        names,
        seed,
        settings.options,
        adjustment=adjustment,
    )
    teams = (replay.names[seats[0]] for seats in game.info.team_seats[:2])
    _show(camera, Playback(replay), f"{' against '.join(teams)}, seed {seed}", showing)


def watch_live(
    run: str,
    against: str | None,
    seed: int | None,
    experiment: str | None,
    adjustment: Adjustment,
    showing: Showing,
) -> None:
    from rinkside_rl.evaluation.live_run import watch_run  # it brings torch

    if showing.gif or showing.start or showing.speed != 1:
        raise UserError("--live shows the game itself, so --gif, --start and --speed do not apply")

    def show(link: Link) -> None:
        _show(Camera(link.game.name), Broadcast(link, 0), run, showing)

    watch_run(Path(run), against, seed, experiment, adjustment, show)


def watch_host(address: str, slot: int, showing: Showing) -> None:
    if showing.start:
        raise UserError("a running game is shown from now on, so --start does not apply")
    with join(address, seats=0) as link:
        broadcast = Broadcast(link, slot)
        camera = Camera(link.game.name)
        if showing.gif:
            broadcast.collect(showing.seconds)
        _show(camera, broadcast, address, showing)


def _show(camera: Camera, footage: Footage, title: str, showing: Showing) -> None:
    camera.overlay = showing.overlay
    if showing.gif:
        gif = film(camera, footage, showing.start, showing.seconds, showing.speed)
        with writing(showing.gif):
            showing.gif.write_bytes(gif)
        print(f"saved {showing.gif} ({len(gif) / 1_000:,.0f} kB): {title}")
    else:
        with Window(camera, title) as window:
            Watcher(window, footage, showing.start, showing.speed).run()
