"""`rinkside check`: plays a game as training would, and reports what would spoil it."""

import contextlib
import re
from collections.abc import Sequence

from rinkside_envs.external import external_game
from rinkside_envs.game import EXTERNAL, game_names
from rinkside_envs.launcher import START_SECONDS, HostProcess
from rinkside_proto import LinkError, ProtocolError, RefusedError
from rinkside_proto.errors import UserError
from rinkside_proto.limits import FIRST_STEP_SECONDS, MAX_SEATS
from rinkside_rl.check import judge
from rinkside_rl.check.probe import Probe
from rinkside_rl.check.repeats import check_repeats
from rinkside_rl.check.trial import Patience, Trial
from rinkside_rl.check.verdict import Level, Verdict
from rinkside_rl.experiment import load_settings
from rinkside_rl.games import attached, find_game, locate
from rinkside_rl.resolution import resolve
from rinkside_rl.settings import Settings

ANSWER_SECONDS = 10.0
MAX_SLOTS = 64
SHOWN_ERRORS = 5  # later ones mostly follow from these
_NOT_FINITE = re.compile(r" is -?(nan|inf) in slot ")


def check_game(
    experiment: str | None, overrides: Sequence[str], address: str | None, patience: Patience
) -> Verdict:
    settings = load_settings(experiment, overrides)
    if address is not None:
        settings = attached(settings, address)
    where = locate(settings, min(settings.matches_per_worker, MAX_SLOTS), host=0)
    verdict, wait = Verdict(), patience.wait or ANSWER_SECONDS
    with contextlib.ExitStack() as stack:
        process = None
        if not where.address:
            process = stack.enter_context(HostProcess(where.command, where.matches))
        try:
            link = Probe(
                process.address(patience.wait or START_SECONDS) if process else where.address,
                wait,
                seats=MAX_SEATS,
                token=process.token if process else where.token,
                wait=patience.wait or (FIRST_STEP_SECONDS if process else wait),
                datagram_bytes=where.datagram_bytes,
                check_host=process.check_alive if process else lambda: None,
            )
            stack.enter_context(link)
            verdict.findings.append(judge.handshake(link))
            if not process and settings.game == Settings().game != link.game.name:
                # Nothing named the game, so its handshake does.
                name = link.game.name if link.game.name in game_names() else EXTERNAL
                settings = attached(
                    load_settings(experiment, [*overrides, f"game={name}"]), where.address
                )
            _examine(link, settings, patience, process, verdict)
        except (LinkError, RefusedError) as error:
            verdict.add(_failed_check(error, verdict), Level.FAULT, str(error))
        if process:
            _report_output(process, verdict)
    return verdict


def _examine(
    link: Probe,
    settings: Settings,
    patience: Patience,
    process: HostProcess | None,
    verdict: Verdict,
) -> None:
    if settings.game == EXTERNAL and not settings.task:
        try:
            game = external_game(link.game)
        except UserError as error:
            verdict.add("sizes", Level.FAULT, str(error))
            return
    else:
        game = find_game(settings)
    verdict.findings.append(judge.sizes(game))
    trial = Trial(game, link, resolve(settings, game), patience)
    trial.run(interrupted=lambda: bool(process and process.errors))
    if process and process.errors:
        return  # what a broken script leaves undone is no news
    verdict.findings += judge.judge(trial, process.warnings if process else [])
    if not trial.bad_start:
        verdict.steps_per_second = judge.steps_per_second(trial)
        step = link.matches / verdict.steps_per_second
        spans = zip(trial.low.tolist(), trial.high.tolist(), strict=True)
        verdict.ranges = dict(zip(game.spaces.observations, spans, strict=True))
        verdict.findings += check_repeats(game, link, trial.settings, patience.seconds / step)


def _failed_check(error: Exception, verdict: Verdict) -> str:
    if _NOT_FINITE.search(str(error)):
        return "nan"
    if " declares the range " in str(error) or (
        isinstance(error, ProtocolError) and " in slot " in str(error)
    ):
        return "ranges"
    if isinstance(error, ProtocolError) and " not rows of " in str(error):
        return "sizes"
    return "link" if verdict.findings else "handshake"


def _report_output(process: HostProcess, verdict: Verdict) -> None:
    """The first errors, and the last words of a game that broke off."""
    broke_off = bool({"handshake", "link"}.intersection(verdict.faults))
    if broke_off or process.errors:
        process.hear_out()
    last = process.last_output if broke_off else ""
    lines = [error for error in process.errors[:SHOWN_ERRORS] if error not in last]
    if lines and last:
        lines.append("...")
    if lines or last:
        level = Level.FAULT if process.errors else Level.WARNING
        verdict.add("output", level, "\n".join(["the game printed:", *lines, last]).rstrip())
    else:
        verdict.add("output", Level.OK, "the game printed no errors")
