"""RLlib's PPO with its own runner and learner, on the batched Gymnasium environment."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.peers import ENV_ID, Meter, parse
from rinkside_rl.config.settings import Settings
from rinkside_rl.distributed.ray_session import ray_session


def train(settings: Settings, runners: int, threads: int) -> Meter:
    import torch
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig

    ppo, hidden = settings.ppo, list(settings.model.hidden)
    algorithm = (
        PPOConfig()
        .environment(ENV_ID, env_config={"rewards": settings.rewards})
        .env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=settings.matches_per_worker // max(runners, 1),
            gym_env_vectorize_mode="vector_entry_point",
        )
        .rl_module(
            model_config=DefaultModelConfig(
                fcnet_hiddens=hidden, fcnet_activation="relu", vf_share_layers=True
            )
        )
        .training(
            train_batch_size_per_learner=ppo.batch,
            minibatch_size=ppo.minibatch,
            num_epochs=ppo.epochs,
            lr=ppo.lr,
            gamma=ppo.discount,
            lambda_=ppo.gae_lambda,
            clip_param=ppo.clip,
            entropy_coeff=ppo.entropy,
            vf_loss_coeff=ppo.value_loss,
            grad_clip=ppo.max_gradient,
            use_kl_loss=False,
        )
        .build_algo()
    )
    torch.set_num_threads(threads)
    meter = Meter(settings.stop.seconds)
    while meter.mark(int(algorithm.train()["env_runners"]["num_env_steps_sampled_lifetime"])):
        pass
    algorithm.stop()
    return meter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runners", type=int, default=2)
    options, settings = parse(parser)
    with tempfile.TemporaryDirectory() as folder, ray_session(Path(folder, "ray.log")):
        meter = train(settings, options.runners, options.threads)
    meter.print()


if __name__ == "__main__":
    main()
