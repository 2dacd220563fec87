"""Finds out whether a command that arrives twice, as UDP allows, steps the game twice.

A faulty game either sends a frame too many, or hides the extra step in the next frame. The second
shows only against the same play without repeats, so it needs a game that replays exactly.
"""

from collections.abc import Iterator

from rinkside_envs.game import Game
from rinkside_rl.check.probe_link import Probe
from rinkside_rl.check.random_play import RandomPlay
from rinkside_rl.check.report import Finding, Level
from rinkside_rl.config.settings import Settings

STEPS = 20
ADVICE = "Ignore a command whose number is not above the newest that was applied"


def check_repeats(game: Game, link: Probe, settings: Settings, budget: float) -> Iterator[Finding]:
    """A slow game plays fewer than the usual steps, to stay near a `budget` of them in all."""
    if link.realtime:
        yield Finding("repeats", Level.OK, "in real time, commands do not step the game")
        return
    plain, repeated, steps = [], [], int(min(max(budget / 4, 2), STEPS))
    first_frame = link.frame
    for _ in range(2):
        plain.append(_history(game, link, settings, steps, repeating=False))
        repeated.append(_history(game, link, settings, steps, repeating=True))
    replays = plain[0] == plain[1]
    if link.settled_frame() - first_frame > steps * len(plain + repeated):
        yield Finding("repeats", Level.FAULT, f"a repeated command stepped twice. {ADVICE}")
    elif replays and plain[0] not in repeated:
        yield Finding("repeats", Level.FAULT, f"a repeated command changed the match. {ADVICE}")
    else:
        yield Finding("repeats", Level.OK, "a repeated command counts once")


def _history(
    game: Game, link: Probe, settings: Settings, steps: int, *, repeating: bool
) -> list[bytes]:
    """A digest of the game's state after each step of the same new matches."""
    link.repeating = repeating
    play = RandomPlay(game, link, settings)
    play.begin(play.env.slots)
    history = []
    for _ in range(steps):
        play.env.step()
        history.append(play.checksums())
    return history
