"""`rinkside calibrate`: measures a policy, and stores its scale of strength in its file."""

import contextlib
import itertools
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from rinkside_envs.connection import connect
from rinkside_proto.errors import UserError
from rinkside_rl.config.games import locate
from rinkside_rl.config.resolution import (
    IDLE,
    NOBODY,
    has_opponent,
    judging_weights,
    match_limit,
    usual_opponent,
)
from rinkside_rl.evaluation.difficulty import LEVELS, strength_of
from rinkside_rl.evaluation.matches import evaluate, slots_for, step_limit
from rinkside_rl.evaluation.players import game_of, load_player, usual_rivals
from rinkside_rl.evaluation.strength_scale import fit_scale
from rinkside_rl.model.calibration import Calibration
from rinkside_rl.model.policy import Policy
from rinkside_rl.rollout.controllers import contestant_for
from rinkside_rl.storage import tensor_file
from rinkside_rl.storage.location import kept_at
from rinkside_rl.storage.paths import S3
from rinkside_rl.storage.policy_file import write_policy
from rinkside_rl.storage.run_folder import (
    SETTINGS,
    RunFolder,
    fitting_policy,
    policy_path,
    run_folder_of,
)

FIRST_SEED = 2**29  # not `eval`'s, so that `eval` is a second opinion
MIN_SPAN = 0.1  # of the win rate, between the ends of the scale


def calibrate(name: str, against: str | None, experiment: str | None, matches: int) -> Calibration:
    with _own_file(name) as file:
        if tensor_file.read(file)[1].keys() - {"policy", "rinkside_format"}:
            raise UserError(f"{file} is not a policy; name a run's folder, or its best.safetensors")
        calibration, policy = _measure(file, against, experiment, matches)
        write_policy(file, policy.changed(calibration=calibration))
    return calibration


def table(calibration: Calibration) -> list[str]:
    wins = calibration.measure == "win_rate"
    rival = f" against {calibration.against}" * (calibration.against != NOBODY)
    lines = [f"Difficulty  Strength  {'Wins' if wins else 'Mean return'}{rival}"]
    for level in LEVELS:
        result = calibration.result(strength := strength_of(level))
        lines.append(f"{level:<12}{strength:<10g}{result:{'.0%' if wins else '.4g'}}")
    return lines


@contextlib.contextmanager
def _own_file(name: str) -> Iterator[Path]:
    """A run is locked meanwhile, since one that is training would replace its policy."""
    with contextlib.ExitStack() as stack:
        path = (
            stack.enter_context(kept_at(name, resume=True)) if name.startswith(S3) else Path(name)
        )
        if not path.exists():
            raise UserError(f"there is no run folder or policy file {name}")
        if ((folder := run_folder_of(path)) / SETTINGS).is_file():
            stack.enter_context(RunFolder(folder))
        yield policy_path(path)


def _measure(
    file: Path, against: str | None, experiment: str | None, matches: int
) -> tuple[Calibration, Policy]:
    settings, game = game_of([str(file), against or ""], experiment)
    policy, seeds = fitting_policy(file, game), itertools.count(FIRST_SEED, 2)
    if against and not game.info.has_rivals:
        raise UserError(f"{game.info.name} has no rival's seat, so --against does not apply")
    against = against or (usual_opponent(game) if has_opponent(policy.trained, game) else NOBODY)
    opponent = None if against in (IDLE, NOBODY) else load_player(against, game)
    slots = slots_for(matches, match_limit(settings, game), len(game.info.team_seats))
    measure: Literal["win_rate", "mean_return"] = "win_rate" if opponent else "mean_return"

    with connect(locate(settings, slots)) as link:

        def result(temperature: float) -> float:
            seed = next(seeds)
            own = contestant_for(policy, game, temperature, seed)
            rivals = usual_rivals(policy, opponent, game, seed + 1)
            outcome = evaluate(
                game,
                link,
                own,
                rivals,
                matches,
                seed=seed,
                max_steps=step_limit([policy]),
                roles=policy.trained,
                rewards=judging_weights(settings, game),
                options=settings.options,
            )
            print(
                f"at temperature {temperature:.3g}: {getattr(outcome, measure):.3g}",
                file=sys.stderr,
            )
            return float(getattr(outcome, measure))

        scale = fit_scale(result, float(policy.metadata.stochastic), 0 if opponent else -math.inf)
    calibration = Calibration(against, measure, *scale)
    if calibration.result(1) - calibration.result(0) <= (MIN_SPAN if opponent else 0):
        raise UserError(
            f"the policy does about as well at every strength ({measure.replace('_', ' ')} "
            f"{calibration.result(1):.3g}), so there is no scale to measure; train it further, or "
            "choose another opponent with --against"
        )
    return calibration, policy
