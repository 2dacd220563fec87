"""`rinkside check`: plays a game as training would, and reports what would spoil it."""

import contextlib
import re
from collections.abc import Sequence

from rinkside_envs.external import external_game
from rinkside_envs.game import EXTERNAL
from rinkside_envs.launcher import START_SECONDS, HostProcess
from rinkside_envs.observer import MaskError
from rinkside_envs.registry import game_names
from rinkside_proto import LinkError, ProtocolError, RefusedError
from rinkside_proto.errors import UserError
from rinkside_proto.limits import FIRST_STEP_SECONDS, MAX_SEATS
from rinkside_rl.check import checks
from rinkside_rl.check.duplicate_commands import check_repeats
from rinkside_rl.check.probe_link import Probe
from rinkside_rl.check.random_play import Limits, Survey
from rinkside_rl.check.report import CheckReport, Level
from rinkside_rl.check.seeds import check_seeds
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.games import attached, find_game, locate
from rinkside_rl.config.resolution import resolve
from rinkside_rl.config.settings import Settings, given

ANSWER_SECONDS = 10.0
MAX_SLOTS = 64
SHOWN_ERRORS = 5  # later ones mostly follow from these
_NOT_FINITE = re.compile(r" is -?(nan|inf) in slot ")


def check_game(
    experiment: str | None, overrides: Sequence[str], address: str | None, limits: Limits
) -> CheckReport:
    settings = load_settings(experiment, overrides)
    if address is not None:
        settings = attached(settings, address)
    slots = min(given(settings.matches_per_worker) or MAX_SLOTS, MAX_SLOTS)
    endpoint = locate(settings, slots, host=0)
    report, wait = CheckReport(), limits.wait or ANSWER_SECONDS
    with contextlib.ExitStack() as stack:
        process = None
        if not endpoint.address:
            process = stack.enter_context(HostProcess(endpoint.command, endpoint.matches))
        try:
            link = Probe(
                process.address(limits.wait or START_SECONDS) if process else endpoint.address,
                wait,
                seats=MAX_SEATS,
                token=process.token if process else endpoint.token,
                wait=limits.wait or (FIRST_STEP_SECONDS if process else wait),
                datagram_bytes=endpoint.datagram_bytes,
                check_host=process.check_alive if process else lambda: None,
            )
            stack.enter_context(link)
            report.findings.append(checks.handshake(link))
            if process and process.notes:
                report.add("copies", Level.WARNING, "\n".join(process.notes))
            if not process and settings.game == Settings().game != link.game.name:
                # Nothing named the game, so its handshake does.
                name = link.game.name if link.game.name in game_names() else EXTERNAL
                settings = attached(
                    load_settings(experiment, [*overrides, f"game={name}"]), endpoint.address
                )
            _examine(link, settings, limits, process, report)
        except (LinkError, RefusedError, MaskError) as error:
            report.add(_failed_check(error, report), Level.FAULT, str(error))
        if process:
            _report_output(process, report)
    return report


def _examine(
    link: Probe,
    settings: Settings,
    limits: Limits,
    process: HostProcess | None,
    report: CheckReport,
) -> None:
    if settings.game == EXTERNAL and not settings.task:
        try:
            game = external_game(link.game)
        except UserError as error:
            report.add("sizes", Level.FAULT, str(error))
            return
    else:
        game = find_game(settings)
    report.findings += map(checks.sizes, game.by_role.values())
    survey = Survey(game, link, resolve(settings, game), limits)
    survey.run(interrupted=lambda: bool(process and process.errors))
    if process and process.errors:
        return  # what a broken script leaves undone is no news
    report.findings += checks.findings(survey, process.warnings if process else [])
    if not survey.bad_start:
        report.steps_per_second = checks.steps_per_second(survey)
        step = survey.players / report.steps_per_second
        spans = zip(survey.low.tolist(), survey.high.tolist(), strict=True)
        report.ranges = dict(zip(survey.names, spans, strict=True))
        budget = limits.seconds / step
        report.findings += check_repeats(game, link, survey.settings, budget)
        if not (link.realtime or "repeats" in report.faults):
            link.repeating, steps = False, int(min(max(budget / 6, 2), limits.steps))
            report.findings.append(check_seeds(game, link, survey.settings, steps))


def _failed_check(error: Exception, report: CheckReport) -> str:
    if isinstance(error, MaskError):
        return "masks"
    if _NOT_FINITE.search(str(error)):
        return "nan"
    if " declares the range " in str(error) or (
        isinstance(error, ProtocolError) and " in slot " in str(error)
    ):
        return "ranges"
    if isinstance(error, ProtocolError) and " not rows of " in str(error):
        return "sizes"
    return "link" if report.findings else "handshake"


def _report_output(process: HostProcess, report: CheckReport) -> None:
    """The first errors, and the last words of a game that broke off."""
    broke_off = bool({"handshake", "link"}.intersection(report.faults))
    if broke_off or process.errors:
        process.hear_out()
    last = process.last_output if broke_off else ""
    lines = [error for error in process.errors[:SHOWN_ERRORS] if error not in last]
    if lines and last:
        lines.append("...")
    if lines or last:
        level = Level.FAULT if process.errors else Level.WARNING
        report.add("output", level, "\n".join(["the game printed:", *lines, last]).rstrip())
    else:
        report.add("output", Level.OK, "the game printed no errors")
