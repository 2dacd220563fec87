"""Fits the policy that a run starts from to its game, and to its `roles` setting."""

from dataclasses import replace
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.config.resolution import scripts
from rinkside_rl.config.settings import FROZEN, TRAIN, Settings
from rinkside_rl.model.policy import Policy, design_of
from rinkside_rl.storage.run_folder import fitting_policy


def first_policy(start: Policy, settings: Settings, game: Game) -> Policy:
    """A role that is left to a script keeps its network, so that it can be trained again."""
    roles, saved, design = {}, saved_roles(settings, game), design_of(settings, game)
    for role, own in (start.by_role | saved).items():
        # A game may have gained a mask since, which the exports must then take.
        spaces = replace(game.by_role[role].spaces, normalize=own.metadata.spaces.normalize)
        frozen = settings.roles.get(role, TRAIN) != TRAIN
        roles[role] = own.changed(
            **({} if frozen else design),
            spaces=spaces,
            frozen=frozen,
            tick_rate=game.info.tick_rate,
            decision_ticks=game.info.decision_ticks,
            ranges=dict(game.by_role[role].ranges),
        )
    scripted = {role: name for role, name in settings.roles.items() if name in scripts(game.info)}
    return start.with_roles(roles).changed(scripts=scripted, sliders=design["sliders"])


def check_design(start: Policy, settings: Settings, game: Game) -> None:
    """Refuse to resume with other sliders or limits, if they give the network other inputs."""
    for role, own in start.by_role.items():
        wanted = own.changed(**design_of(settings, game)).metadata
        if settings.roles.get(role, TRAIN) == TRAIN and wanted.seen != own.metadata.seen:
            what = "limits" if [*wanted.sliders] == [*own.metadata.sliders] else "sliders"
            raise UserError(
                f"{what} cannot be added or removed on resume, since the policy sees them; "
                "`rinkside train --from` keeps what it has learned"
            )


def with_copied_roles(settings: Settings, policy: Policy) -> Settings:
    """A run's saved settings, in which a role that it has copied no longer needs its source."""
    copied = (role for role, own in policy.fixed.items() if isinstance(own, Policy))
    frozen = {role: FROZEN for role in copied if settings.roles.get(role, TRAIN) != TRAIN}
    return settings.model_copy(update={"roles": settings.roles | frozen})


def check_frozen_roles(settings: Settings, start: Policy | None) -> None:
    """Refuse to freeze a network that has never learned."""
    known = start.by_role if start else {}
    for role in (role for role, player in settings.roles.items() if player == FROZEN):
        if not (own := known.get(role) or known.get("")) or not own.metadata.steps:
            raise UserError(
                f"roles.{role} is {FROZEN}, but there is no trained policy for it yet; "
                "name a saved one in its place, or start from one with --from"
            )


def saved_roles(settings: Settings, game: Game) -> dict[str, Policy]:
    """Those that `roles` takes from other runs."""
    roles = {}
    for role, name in settings.roles.items():
        if name not in (TRAIN, FROZEN, *scripts(game.info)):
            source = fitting_policy(Path(name), game)
            if script := source.metadata.scripts.get(role):
                raise UserError(f"roles.{role}: {name} leaves that role to the script {script}")
            roles[role] = source.by_role[role]
    return roles
