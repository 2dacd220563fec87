"""The network and the learner, as an RLlib RLModule and Learner."""

from collections.abc import Sequence
from typing import Any

import torch
from ray.rllib.core import DEFAULT_MODULE_ID, Columns
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.core.rl_module.torch import TorchRLModule

from rinkside_rl.model.batch import Batch
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Policy, Tensors
from rinkside_rl.ppo.role_learners import RoleLearners


class Module(TorchRLModule):
    network: Network  # that of the run which the learner serves

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        outputs = self.network(self.network.prepare(batch[Columns.OBS]))
        return {Columns.ACTION_DIST_INPUTS: outputs[:-1].T, Columns.VF_PREDS: outputs[-1]}


class RLlibLearner(TorchLearner):
    """RLlib places it and picks its device. Its `ppo` replaces RLlib's minibatch loop."""

    def configure_optimizers_for_module(self, module_id: str, config: Any = None) -> None:
        """Each run brings its own, to `begin`."""

    def begin(
        self,
        policy: Policy,
        optimizer: Tensors,
        precision: str,
        recorded: Sequence[Batch],
        threads: int,
    ) -> str:
        """Take over a run's state. Returns the device and precision, in words."""
        torch.set_num_threads(threads)
        self.ppo = RoleLearners(policy, optimizer, precision, self.device, recorded)
        self.module[DEFAULT_MODULE_ID].network = self.ppo.first.network
        return self.ppo.first.description

    def compute_loss_for_module(self, **_: Any) -> Any:
        raise NotImplementedError("train through `ppo.update`")
