"""Makes the environment that `game: pettingzoo:...` and `arguments` name."""

import importlib
import importlib.util
import os
import warnings
from typing import Any, NamedTuple

from rinkside_envs.external.gym_source import allow_imports_from, class_in, constructor_arguments
from rinkside_envs.external.zoo_match import ParallelMatch, TurnBasedMatch, ZooMatch
from rinkside_proto.errors import UserError


class ZooSource(NamedTuple):
    name: str  # MODULE, MODULE:CLASS, FILE.py:CLASS, or an id such as classic/chess_v6
    arguments: str = "{}"  # as JSON
    flatten: bool = False  # whether grids are part of the flat list

    @property
    def title(self) -> str:
        """Without the folders and packages that lead to it."""
        return self.name.rpartition(":")[2].rpartition("/")[2].rpartition(".")[2]

    def make(self) -> ZooMatch:
        if not importlib.util.find_spec("pettingzoo"):
            raise UserError("this game needs PettingZoo: pip install 'rinkside[pettingzoo]'")
        from pettingzoo import AECEnv, ParallelEnv
        from pettingzoo.env_registry.exceptions import PettingZooRegistryError

        allow_imports_from(os.getcwd())
        try:
            with warnings.catch_warnings(category=DeprecationWarning, action="ignore"):
                env = self._creator()(**constructor_arguments(self.arguments))
        except (PettingZooRegistryError, ImportError, SyntaxError, TypeError, ValueError) as error:
            hint = "; the setting `arguments` holds those" * (" argument" in str(error))
            raise UserError(f"PettingZoo cannot make {self.name!r}: {error}{hint}") from error
        if not isinstance(env, AECEnv | ParallelEnv):
            raise UserError(
                f"{self.name} gives a {type(env).__name__}, not a PettingZoo environment"
            )
        if not getattr(env, "possible_agents", None):
            raise UserError(f"{self.name} should list every agent in `possible_agents`")
        return TurnBasedMatch(env) if isinstance(env, AECEnv) else ParallelMatch(env)

    def _creator(self) -> Any:
        """Of the parallel form where there is one, since that needs fewer steps."""
        import pettingzoo

        place, _, member = self.name.rpartition(":")
        if place.endswith(".py"):
            return class_in(place, member)
        if member.endswith(".py"):
            raise UserError(f"name the class too, as in pettingzoo:{member}:CLASS")
        if "/" in member:
            importlib.import_module(place or "pettingzoo")  # which registers it
            try:
                return pettingzoo.spec("parallel", member).make
            except pettingzoo.env_registry.exceptions.PettingZooRegistryError:
                return pettingzoo.spec("aec", member).make
        module = importlib.import_module(place or member)
        for name in (names := [member] if place else ["parallel_env", "env"]):
            if callable(getattr(module, name, None)):
                return getattr(module, name)
        raise UserError(f"the module {module.__name__} has no {' or '.join(names)}")
