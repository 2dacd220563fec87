"""Says in plain words what random play has shown."""

import statistics
from collections.abc import Iterator

import numpy as np

from rinkside_envs.display_names import describe_teams, listed
from rinkside_envs.game import Game
from rinkside_proto import End, Link
from rinkside_proto.table import FLOAT_MAX
from rinkside_rl.check.random_play import Survey
from rinkside_rl.check.report import Finding, Level, counted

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
    """Of one role."""
    spaces = game.spaces
    actions = [f"{name} ({counted(len(each), 'choice')})" for name, each in spaces.actions.items()]
    actions += [f"{name} (an amount)" for name in spaces.amounts]
    seen = [counted(len(spaces.observations), "observation")] * bool(spaces.observations)
    seen += [f"{g.name} (a grid of {' × '.join(map(str, g.layout.shape))})" for g in spaces.grids]
    seen += [f"{each.name} (up to {each.most} entities)" for each in spaces.entities]
    role = game.role and f"{game.role}: "
    return Finding(
        "sizes",
        Level.OK,
        f"{role}{listed(seen)}; {'masked ' * spaces.masked}actions: {listed(actions)}; "
        f"reward terms: {listed(list(game.rewards))}",
    )


def findings(survey: Survey, strays: list[str]) -> Iterator[Finding]:
    """`strays` are the game's own warnings of values outside their ranges."""
    if survey.bad_start:
        message = f"one step after a new match was requested, {survey.bad_start}"
        yield Finding("matches", Level.FAULT, message)
        return
    yield Finding("nan", Level.OK, "no value was NaN or infinite")
    yield Finding("ranges", *((Level.WARNING, strays[0]) if strays else _ranges(survey)))
    yield Finding("observations", *_observations(survey))
    if any(role.spaces.masked for role in survey.game.by_role.values()):
        yield Finding("masks", *_masks(survey))
    yield Finding("rewards", *_rewards(survey))
    yield Finding("matches", *_matches(survey))
    if survey.game.info.teams or survey.game.roles:
        yield Finding("teams", *_teams(survey))
    yield Finding("speed", *_speed(survey))


def steps_per_second(survey: Survey) -> float:
    """By the median step, which leaves out loading and compiling."""
    return survey.players / statistics.median(survey.step_seconds)


def _ranges(survey: Survey) -> tuple[Level, str]:
    sizes = np.maximum(-survey.low, survey.high)
    huge = np.flatnonzero((sizes > HUGE) & (sizes < FLOAT_MAX))  # that stands for "nothing there"
    if len(huge):
        names = listed([survey.names[index] for index in huge])
        return Level.WARNING, f"beyond ±{HUGE:g}, where small changes get lost: {names}"
    span = f"{survey.low.min():.4g} to {survey.high.max():.4g}"
    return Level.OK, f"every value kept to its declared range; observations ran from {span}"


def _observations(survey: Survey) -> tuple[Level, str]:
    names = survey.names
    if not len(survey.constant):
        changed = np.count_nonzero(survey.low != survey.high)
        return Level.OK, f"{changed:,} of {len(names):,} changed"
    stuck = listed([f"{names[index]} (always {survey.low[index]:g})" for index in survey.constant])
    if not survey.has_constant_inputs:
        return Level.WARNING, f"these features of entities never changed: {stuck}"
    return _unseen(survey, f"constant, so of no use to a bot: {stuck}")


def _masks(survey: Survey) -> tuple[Level, str]:
    if never := [name for view in survey.views.values() for name in view.never_allowed]:
        return Level.WARNING, f"{_after(survey)[1]}, never allowed: {listed(never)}"
    return Level.OK, "every branch always had a choice, and every choice was allowed at times"


def _rewards(survey: Survey) -> tuple[Level, str]:
    terms = np.array(list(survey.game.rewards))
    settings = survey.settings
    if not (any(settings.rewards.values()) or settings.sliders or settings.imitate):
        return Level.FAULT, "every term has the weight 0, so there is nothing to learn"
    if len(survey.silent):
        return _unseen(survey, f"never fired: {listed(terms[survey.silent].tolist())}")
    if survey.left_over.any() and not survey.settings.task:  # a task's potential may start anywhere
        return Level.WARNING, (
            f"not 0 when a match began: {listed(terms[survey.left_over].tolist())}. A term is its "
            "total so far in the match, so clear it at each start"
        )
    return Level.OK, f"fired: {listed(terms[survey.fired].tolist()) or 'none'}"


def _unseen(survey: Survey, problem: str) -> tuple[Level, str]:
    level, played = _after(survey)
    return level, f"{played}, {problem}. If random play cannot get that far, pass --allow NAME"


def _matches(survey: Survey) -> tuple[Level, str]:
    if not survey.decisions:
        return Level.FAULT, "the player never had a turn: seats.acting stayed 0"
    if endless := np.count_nonzero(~survey.has_ended):
        level, played = _after(survey)
        return level, (
            f"{played}, {endless:,} of {counted(survey.link.matches, 'match')} never ended. "
            "Give matches a time limit, or raise --steps if they are meant to last longer"
        )
    ends, results = survey.ends, survey.results
    return Level.OK, (
        f"{ends[End.FINISHED]:,} finished and {ends[End.CUT]:,} were cut short, after "
        f"{min(survey.lengths):,} to {max(survey.lengths):,} steps"
        + f"; random play won {results[1]:,} and lost {results[-1]:,}"
        * bool(results[1] or results[-1])
    )


def _teams(survey: Survey) -> tuple[Level, str]:
    teams = describe_teams(survey.game.info)
    if survey.split_teams:
        return Level.FAULT, (
            f"{teams}, but in {counted(survey.split_teams, 'match')} teammates had different "
            "results. A team wins or loses together"
        )
    return Level.OK, teams


def _after(survey: Survey) -> tuple[Level, str]:
    """What has not happened is a fault only if the survey ran its full length."""
    if survey.steps >= survey.limits.steps:
        return Level.FAULT, f"in {counted(survey.steps, 'step')}"
    return Level.WARNING, f"in the {counted(survey.steps, 'step')} that there was time for"


def _speed(survey: Survey) -> tuple[Level, str]:
    speed = steps_per_second(survey)
    figure = f"{speed:,.0f} steps a second over {counted(survey.link.matches, 'slot')}"
    if survey.link.realtime:
        return Level.WARNING, f"{figure}, held back by the game's clock; lockstep trains faster"
    if speed < SLOW_STEPS_PER_SECOND:
        return Level.WARNING, (
            f"{figure}, so a million steps take {1e6 / speed / 60:,.0f} minutes. Run more matches "
            "side by side, without drawing and without waiting for the clock"
        )
    return Level.OK, figure
