"""Games, the process that hosts them, and the batched environment that plays them.

Importing this package registers each built-in game with Gymnasium, as `rinkside/GAME-v0`.
"""

import gymnasium

from rinkside_envs.registry import game_names


def _register() -> None:
    for name in game_names():
        gymnasium.register(
            f"rinkside/{name}-v0",
            entry_point="rinkside_envs.gym:GameEnv",
            vector_entry_point="rinkside_envs.gym:GameVectorEnv",
            kwargs={"game": name},
        )


_register()
