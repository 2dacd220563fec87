"""Brings the settings that earlier releases saved up to date."""

from rinkside_envs.external import GYM_PREFIX
from rinkside_rl.config.experiment import Tree, merge
from rinkside_rl.config.settings import AUTO

# The values of ppo.decay_steps that came with each game's experiments, in millions.
SHIPPED_DECAY = {"polypuck": (5, 8, 12, 55), "artillery": (2, 4, 6)}
OTHER_DECAY = (4, 20)


def migrate_settings(tree: Tree) -> Tree:
    return _from_format_2(_from_format_1(tree))


def _from_format_2(tree: Tree) -> Tree:
    """It knew no grids."""
    return {"flatten": str(tree["game"]).startswith(GYM_PREFIX)} | tree


def _from_format_1(tree: Tree) -> Tree:
    """It knew no exploration, one trunk, and no schedule that follows the budget."""
    ppo = tree.get("ppo")
    if not isinstance(ppo, dict) or "exploration" in ppo:
        return tree
    changes: Tree = {"ppo.exploration": 0, "model.critic": "shared"}
    shipped = SHIPPED_DECAY.get(str(tree["game"]), OTHER_DECAY)
    if ppo.get("decay_steps") in [millions * 1e6 for millions in shipped]:  # not the user's choice
        changes["ppo.decay_steps"] = AUTO
    return merge(tree, changes)
