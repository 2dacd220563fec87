"""Finds out whether a match depends only on its seed and its actions, from its start to its end."""

import numpy as np

from rinkside_envs.display_names import listed
from rinkside_envs.game import Game
from rinkside_proto import Link
from rinkside_rl.check.random_play import RandomPlay
from rinkside_rl.check.report import Finding, Level, counted
from rinkside_rl.config.settings import Settings

ADVICE = "Take all chance from the match's seed, and clear everything at a start"


def check_seeds(game: Game, link: Link, settings: Settings, most_steps: int) -> Finding:
    """The same matches are played twice, with others between, which leave other things behind."""
    other = settings.model_copy(update={"seed": settings.seed + 1})
    (first, whole), _, (again, _) = (
        _history(game, link, each, most_steps) for each in (settings, other, settings)
    )
    for step, (ours, theirs) in enumerate(zip(first, again, strict=False)):
        if ours != theirs:
            names = [field.name for channel in game.info.channels for field in channel.fields]
            differs = np.frombuffer(ours, np.uint64) != np.frombuffer(theirs, np.uint64)
            when = f"after {counted(step, 'step')}" if step else "from the start"
            message = (
                f"the same seed and actions gave another match, so evaluations will not repeat "
                f"exactly. {listed(np.compress(differs, names).tolist())} differed {when}. {ADVICE}"
            )
            return Finding("seeds", Level.WARNING, message)
    extent = "to its end" if whole else f"for the {counted(len(first), 'step')} that were compared"
    return Finding("seeds", Level.OK, f"the same seed and actions give the same match, {extent}")


def _history(
    game: Game, link: Link, settings: Settings, most_steps: int
) -> tuple[list[bytes], bool]:
    """The state after each step, and whether every slot's first match was played to its end.

    A match that ends is followed at once by the next, as in training.
    """
    play = RandomPlay(game, link, settings)
    history: list[bytes] = []
    due, playing = play.env.slots, set(play.env.slots.tolist())
    while playing and len(history) < most_steps:
        if len(due):
            play.begin(due)
        due = play.env.step()
        playing.difference_update(due.tolist())
        history.append(play.checksums())
    return history, not playing
