"""How the learning rate and the entropy bonus fall as a run goes on."""

from rinkside_rl.config.settings import PPO


def decay(steps: int, settings: PPO) -> float:
    """The share of each that is left after so many steps."""
    return 1 - (1 - settings.decay_floor) * min(steps / settings.decay_steps, 1)
