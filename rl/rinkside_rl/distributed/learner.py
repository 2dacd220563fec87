"""The network and the trainer, as an RLlib RLModule and Learner."""

import time
from collections.abc import Sequence
from typing import Any

import torch
from ray.rllib.core import DEFAULT_MODULE_ID, Columns
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.core.rl_module.torch import TorchRLModule

from rinkside_rl.batch import Batch
from rinkside_rl.coach import Update
from rinkside_rl.network import Network, uses_bf16
from rinkside_rl.ppo import Trainer
from rinkside_rl.settings import PPO
from rinkside_rl.tensorfile import Tensors


class Module(TorchRLModule):
    def setup(self) -> None:
        self.network = Network(self.model_config["spaces"], self.model_config["hidden"])

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        outputs = self.network(batch[Columns.OBS])
        return {Columns.ACTION_DIST_INPUTS: outputs[:-1].T, Columns.VF_PREDS: outputs[-1]}


class Learner(TorchLearner):
    """RLlib places it and picks its device. Its `learn` replaces RLlib's minibatch loop."""

    def configure_optimizers_for_module(self, module_id: str, config: Any = None) -> None:
        self.trainer = Trainer(self.module[DEFAULT_MODULE_ID].network.to(self.device))

    def begin(self, weights: Tensors, moments: Tensors, precision: str, threads: int) -> str:
        """Take over a run's state. Returns the device and precision, in words."""
        torch.set_num_threads(threads)
        self.trainer.load(weights, moments)
        bf16 = self.trainer.network.bf16 = uses_bf16(precision, self.trainer.device)
        return f"{self.trainer.device.type}, {'bf16' if bf16 else 'fp32'}"

    def learn(self, batches: Sequence[Batch], settings: PPO, steps: int) -> Update:
        trainer, started = self.trainer, time.perf_counter()
        health = trainer.update(batches, settings, steps)
        return Update(
            health, trainer.network.weights(), trainer.moments(), time.perf_counter() - started
        )

    def compute_loss_for_module(self, **_: Any) -> Any:
        raise NotImplementedError("train through `learn`")
