"""Says in plain words what a trial has shown."""

import statistics
from collections.abc import Iterator

import numpy as np

from rinkside_envs.game import Game
from rinkside_proto import End, Link
from rinkside_proto.table import FLOAT_MAX
from rinkside_rl.check.trial import Trial
from rinkside_rl.check.verdict import Finding, Level, counted, listed

HUGE = 1e9  # beyond this, 32 bits lose every change below 64
SLOW_STEPS_PER_SECOND = 1_000


def handshake(link: Link) -> Finding:
    info = link.game
    return Finding(
        "handshake",
        Level.OK,
        f"{info.name}, rules version {info.rules_version}: {counted(link.matches, 'slot')} with "
        f"{counted(info.seats, 'seat')}, in {'real time' if link.realtime else 'lockstep'}, "
        f"a decision every {counted(info.decision_ticks, 'tick')} of {info.tick_rate:g} a second"
        + f"; bots: {listed(info.bots)}"
        * bool(info.bots),
    )


def sizes(game: Game) -> Finding:
    spaces = game.spaces
    actions = [f"{name} ({counted(len(each), 'choice')})" for name, each in spaces.actions.items()]
    actions += [f"{name} (an amount)" for name in spaces.amounts]
    return Finding(
        "sizes",
        Level.OK,
        f"{counted(len(spaces.observations), 'observation')}; actions: {listed(actions)}; "
        f"reward terms: {listed(list(game.rewards))}",
    )


def judge(trial: Trial, strays: list[str]) -> Iterator[Finding]:
    """`strays` are the game's own warnings of values outside their ranges."""
    if trial.bad_start:
        message = f"one step after a new match was requested, {trial.bad_start}"
        yield Finding("matches", Level.FAULT, message)
        return
    yield Finding("nan", Level.OK, "no value was NaN or infinite")
    yield Finding("ranges", *((Level.WARNING, strays[0]) if strays else _ranges(trial)))
    yield Finding("observations", *_observations(trial))
    yield Finding("rewards", *_rewards(trial))
    yield Finding("matches", *_matches(trial))
    yield Finding("speed", *_speed(trial))


def steps_per_second(trial: Trial) -> float:
    """By the median step, which leaves out loading and compiling."""
    return trial.link.matches / statistics.median(trial.step_seconds)


def _ranges(trial: Trial) -> tuple[Level, str]:
    sizes = np.maximum(-trial.low, trial.high)
    huge = np.flatnonzero((sizes > HUGE) & (sizes < FLOAT_MAX))  # that stands for "nothing there"
    if len(huge):
        names = listed([trial.game.spaces.observations[index] for index in huge])
        return Level.WARNING, f"beyond ±{HUGE:g}, where small changes get lost: {names}"
    span = f"{trial.low.min():.4g} to {trial.high.max():.4g}"
    return Level.OK, f"every value kept to its declared range; observations ran from {span}"


def _observations(trial: Trial) -> tuple[Level, str]:
    names = trial.game.spaces.observations
    if not len(trial.constant):
        changed = np.count_nonzero(trial.low != trial.high)
        return Level.OK, f"{changed:,} of {len(names):,} changed"
    stuck = listed([f"{names[index]} (always {trial.low[index]:g})" for index in trial.constant])
    return _unseen(trial, f"constant, so of no use to a bot: {stuck}")


def _rewards(trial: Trial) -> tuple[Level, str]:
    terms = np.array(list(trial.game.rewards))
    if not any(trial.settings.rewards.values()):
        return Level.FAULT, "every term has the weight 0, so there is nothing to learn"
    if len(trial.silent):
        return _unseen(trial, f"never fired: {listed(terms[trial.silent].tolist())}")
    if trial.left_over.any() and not trial.settings.task:  # a task's potential may start anywhere
        return Level.WARNING, (
            f"not 0 when a match began: {listed(terms[trial.left_over].tolist())}. A term is its "
            "total so far in the match, so clear it at each start"
        )
    return Level.OK, f"fired: {listed(terms[trial.fired].tolist()) or 'none'}"


def _unseen(trial: Trial, problem: str) -> tuple[Level, str]:
    level, played = _after(trial)
    return level, f"{played}, {problem}. If random play cannot get that far, pass --allow NAME"


def _matches(trial: Trial) -> tuple[Level, str]:
    if not trial.decisions:
        return Level.FAULT, "the player never had a turn: seats.acting stayed 0"
    if endless := np.count_nonzero(~trial.has_ended):
        level, played = _after(trial)
        return level, (
            f"{played}, {endless:,} of {counted(trial.link.matches, 'match')} never ended. "
            "Give matches a time limit, or raise --steps if they are meant to last longer"
        )
    ends, results = trial.ends, trial.results
    return Level.OK, (
        f"{ends[End.FINISHED]:,} finished and {ends[End.CUT]:,} were cut short, after "
        f"{min(trial.lengths):,} to {max(trial.lengths):,} steps"
        + f"; random play won {results[1]:,} and lost {results[-1]:,}"
        * bool(results[1] or results[-1])
    )


def _after(trial: Trial) -> tuple[Level, str]:
    """What has not happened is a fault only if the trial ran its full length."""
    if trial.steps >= trial.patience.steps:
        return Level.FAULT, f"in {counted(trial.steps, 'step')}"
    return Level.WARNING, f"in the {counted(trial.steps, 'step')} that there was time for"


def _speed(trial: Trial) -> tuple[Level, str]:
    speed = steps_per_second(trial)
    figure = f"{speed:,.0f} steps a second over {counted(trial.link.matches, 'slot')}"
    if trial.link.realtime:
        return Level.WARNING, f"{figure}, held back by the game's clock; lockstep trains faster"
    if speed < SLOW_STEPS_PER_SECOND:
        return Level.WARNING, (
            f"{figure}, so a million steps take {1e6 / speed / 60:,.0f} minutes. Run more matches "
            "side by side, without drawing and without waiting for the clock"
        )
    return Level.OK, figure
