"""The settings and the first policy of `train --from`."""

from collections.abc import Sequence
from pathlib import Path

from rinkside_envs.display_names import listed
from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import change_settings, load_settings, parse_overrides
from rinkside_rl.config.games import find_game
from rinkside_rl.config.settings import FROZEN, Settings
from rinkside_rl.model.policy import Policy, design_of
from rinkside_rl.storage.run_folder import SETTINGS, run_folder_of, saved_settings
from rinkside_rl.train.first_policy import with_copied_roles


def warm_settings(
    source: Path, policy: Policy, experiment: str | None, overrides: Sequence[str]
) -> tuple[Settings, Game]:
    """The experiment if one is named, and otherwise that of the policy's run."""
    if experiment or not ((folder := run_folder_of(source)) / SETTINGS).is_file():
        game = find_game(settings := load_settings(experiment, overrides))
    else:
        saved, words = with_copied_roles(saved_settings(folder), policy), parse_overrides(overrides)
        game = find_game(change_settings(saved, words))
        options = {option.name for option in game.info.options}
        current = {  # a run records every term and option that its game had
            "rewards": {k: v for k, v in saved.rewards.items() if k in game.rewards},
            "options": {k: v for k, v in saved.options.items() if k in options},
            "imitate": (),  # the policy has learned those matches, and may have outgrown them
        }
        settings = change_settings(saved.model_copy(update=current), words)
    model, trained = settings.model, policy.metadata
    critic = "own" if trained.own_critic else "shared"
    shape = {"hidden": trained.hidden, "memory": trained.memory or model.memory, "critic": critic}
    for name in shape.keys() & model.model_fields_set:
        if getattr(model, name) != shape[name]:
            raise UserError(f"model.{name} cannot change with --from; {source} has {shape[name]}")
    return settings.model_copy(update={"model": model.model_copy(update=shape)}), game


def warm_policy(source: Path, old: Policy, settings: Settings, game: Game) -> tuple[Policy, str]:
    """With what was kept, in words. A role starts from that of its name, or from the only one."""
    from rinkside_rl.model.network import new_policy  # torch is slow to import

    design = design_of(settings, game)
    fresh, sources = new_policy(game, settings.model, settings.seed, **design), old.by_role
    roles, lines, faults = fresh.by_role, [], []
    for role, own in game.by_role.items():
        try:
            if not (was := sources.get(role) or sources.get("")):
                raise UserError(f"{source} has only the roles {listed([*sources])}")
            roles[role], kept = _warm_role(source, was, settings, own)
        except UserError as error:
            if settings.roles.get(role) == FROZEN:
                raise
            faults.append(error)
            kept = [f"It starts afresh, since {error}."]
        if was and settings.roles.get(role) == FROZEN:  # it stays what it was, steps included
            roles[role] = roles[role].changed(steps=was.metadata.steps, frozen=True)
        lines += [f"{role}: " * bool(role) + line for line in kept]
    if len(faults) == len(roles):
        raise faults[0]
    policy = fresh.with_roles(roles).changed(stochastic=old.metadata.stochastic)
    return policy, "\n".join(lines)


def _warm_role(
    source: Path, old: Policy, settings: Settings, game: Game
) -> tuple[Policy, list[str]]:
    from rinkside_rl.model.warm_start import changes, warm_start

    design = design_of(settings, game)
    if settings.roles.get(game.role) == FROZEN:  # it goes on playing as it did
        design = {name: getattr(old.metadata, name) for name in design}
    memory = old.metadata.memory or settings.model.memory
    policy, lines = warm_start(old, game, memory, settings.seed, **design), []
    for kind, kept, added, dropped in changes(old.metadata, policy.metadata):
        if not kept:
            raise UserError(
                f"{source} has none of the {kind} of {game.role or game.info.name}, so there is "
                f"nothing to start from: it has {listed(dropped)}, and the game has {listed(added)}"
            )
        lines.append(
            f"{kind.capitalize()} kept from {source}: {len(kept):,}."
            + f" New: {listed(added)}." * bool(added)
            + f" Dropped: {listed(dropped)}." * bool(dropped)
        )
    return policy, lines
