"""`rinkside record`: lets a policy, a bot or a person play, and saves the matches for `imitate`."""

import contextlib
import dataclasses
import secrets
from pathlib import Path

import numpy as np

from rinkside_envs.connection import connect
from rinkside_envs.display_names import RESULTS
from rinkside_envs.env import Contestant, Env
from rinkside_envs.game import Game, Players
from rinkside_envs.launcher import WINDOW_VARIABLE
from rinkside_envs.local_link import LocalLink
from rinkside_envs.registry import game_names
from rinkside_proto import Link
from rinkside_proto.errors import GameError, UserError
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import Records
from rinkside_rl.config.games import locate
from rinkside_rl.config.resolution import IDLE, NOBODY, match_limit, usual_opponent
from rinkside_rl.config.settings import Settings
from rinkside_rl.evaluation.demonstrator import Demonstrator
from rinkside_rl.evaluation.matches import evaluate, slots_for, step_limit
from rinkside_rl.evaluation.players import contestant, game_of, load_player, usual_rivals
from rinkside_rl.evaluation.summary import describe
from rinkside_rl.model.policy import Policy

PERSON = "person"  # as a player's name
RECORDING_VARIABLE = "RINKSIDE_RECORDING"  # the Godot addon then adds the channel DECISIONS
DECISIONS = "seats:decisions"
RECORDING_SEED = 2**30  # neither the exam's nor `eval`'s, so that those meet unseen maps


def record(
    name: str,
    against: str | None,
    experiment: str | None,
    matches: int,
    seed: int | None,
    file: Path,
) -> None:
    settings, game = game_of([name, against or ""], experiment)
    if against and not game.info.has_rivals:
        raise UserError(f"{game.info.name} has no rival's seat, so --against does not apply")
    if name == PERSON and settings.game in game_names():
        from rinkside_rl.evaluation.play import play_in_window  # needs the extra `viewer`

        return play_in_window(against, experiment, record=file, matches=matches, seed=seed)
    if (against := against or usual_opponent(game)) in (IDLE, NOBODY):
        against = None
    opponent = load_player(against, game) if against else None
    if name == PERSON:
        others = contestant(opponent, game) if opponent else None
        return _record_person(settings, game, others, matches, seed, file)
    player, seed = (
        load_player(name, game),
        RECORDING_SEED + (secrets.randbelow(RECORDING_SEED) if seed is None else seed),
    )
    slots = slots_for(matches, match_limit(settings, game), len(game.info.team_seats))
    scripted = player.metadata.scripts if isinstance(player, Policy) else {}
    is_bot = player in game.info.bots
    given = _hosts_commands if is_bot else lambda link: link.commands
    with (
        Demonstrator(game, file, name, given, scripted) as demonstrator,
        _link(settings, game, slots, is_bot) as link,
    ):
        outcome = evaluate(
            _as_hosted(game, link),
            link,
            contestant(player, game, seed=seed),
            usual_rivals(player, opponent, game, seed + 1),
            matches,
            seed=seed,
            rewards=settings.rewards,
            options=settings.options,
            max_steps=step_limit([player]),
            after_step=demonstrator.note,
            roles=player.trained if isinstance(player, Policy) else None,
        )
    print(f"{name}: {describe(outcome, against)}", demonstrator.describe(), sep="\n")
    return None


def _record_person(
    settings: Settings,
    game: Game,
    others: Contestant | None,
    matches: int,
    seed: int | None,
    file: Path,
) -> None:
    """On the first seat, in the game's own window, until the matches are over or it is closed."""
    if not settings.godot:
        raise UserError("a person can be recorded only in a built-in game or a Godot project")
    variables = {RECORDING_VARIABLE: PERSON, WINDOW_VARIABLE: "1"}
    endpoint = dataclasses.replace(locate(settings, 1), variables=variables)
    demonstrator, rng = (
        Demonstrator(game, file, PERSON, _hosts_commands),
        np.random.default_rng(seed),
    )
    try:
        with contextlib.suppress(KeyboardInterrupt), demonstrator, connect(endpoint) as link:
            env = Env(_as_hosted(game, link), link, Players(*np.zeros((2, 1), np.int32)))
            for number in range(1, matches + 1):
                seeds = rng.integers(MAX_WHOLE_NUMBER, size=1)
                env.begin(env.slots, seeds, others, options=settings.options)
                is_over = False
                while not is_over:
                    is_over = 0 in env.step()
                    demonstrator.note(env)
                print(f"match {number}: {RESULTS[int(env.results(env.slots)[0])]}", flush=True)
    except GameError as error:
        if "the game quit" not in str(error):
            raise
    finally:
        print(demonstrator.describe())


def _link(
    settings: Settings, game: Game, slots: int, is_bot: bool
) -> contextlib.AbstractContextManager[Link]:
    """A bot's commands never cross the link, unless the host is asked for them."""
    if is_bot and settings.game in game_names():
        return LocalLink(game, slots)
    variables = {RECORDING_VARIABLE: "bots"} if is_bot else {}
    return connect(dataclasses.replace(locate(settings, slots), variables=variables))


def _as_hosted(game: Game, link: Link) -> Game:
    """With the channel of decisions, if that is the only difference."""
    channels = tuple(each for each in link.game.channels if each.name != DECISIONS)
    same = dataclasses.replace(link.game, channels=channels) == game.info
    return dataclasses.replace(game, info=link.game) if same else game


def _hosts_commands(link: Link) -> Records:
    orders = getattr(getattr(link, "simulation", None), "orders", link.board.get(DECISIONS))
    if orders is None:
        raise UserError(
            f"{link.game.name} does not tell what its own players do, so only a policy can be "
            "recorded in it. For a Godot project, copy the current addon into it"
        )
    return orders
