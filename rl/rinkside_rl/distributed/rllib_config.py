"""What RLlib is told, so that it places and restarts our workers and learner."""

import gymnasium
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec

from rinkside_rl.distributed.env_runner import Runner
from rinkside_rl.distributed.nodes import CPU, GPU
from rinkside_rl.distributed.placement import Placement
from rinkside_rl.distributed.rllib_learner import Module, RLlibLearner

UNUSED_SPACE = gymnasium.spaces.Box(0, 1)  # RLlib wants one, but a policy has its own spec


class Config(AlgorithmConfig):
    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(Module)

    def get_default_learner_class(self) -> type[RLlibLearner]:
        return RLlibLearner


def rllib_config(algorithm: type, placement: Placement) -> AlgorithmConfig:
    """All that RLlib needs to know. The rest of the settings travels with each request."""
    worker_needs = dict(placement.worker_needs)
    return (
        Config(algorithm)
        .environment(observation_space=UNUSED_SPACE, action_space=UNUSED_SPACE)
        .env_runners(
            env_runner_cls=Runner,
            num_env_runners=0,  # added afterwards, or RLlib would wait for them
            num_cpus_per_env_runner=worker_needs.pop(CPU, 0),
            custom_resources_per_env_runner=worker_needs,
            max_requests_in_flight_per_env_runner=1,
            merge_env_runner_states=False,
            broadcast_env_runner_states=False,
        )
        .fault_tolerance(
            restart_failed_env_runners=True,
            max_num_env_runner_restarts=-1,
            delay_between_env_runner_restarts_s=0,
        )
        .learners(
            num_learners=0,  # a remote one takes its place afterwards, for the same reason
            num_gpus_per_learner=int(
                GPU in placement.learner_needs and not placement.learner_is_remote
            ),
        )
    )


def with_remote_learner(config: AlgorithmConfig, placement: Placement) -> AlgorithmConfig:
    needs = dict(placement.learner_needs)
    return config.copy(copy_frozen=False).learners(
        num_learners=1,
        num_cpus_per_learner=0,  # the pool keeps its node's cores free
        num_gpus_per_learner=needs.pop(GPU, 0),
        custom_resources_per_learner=needs,
    )
