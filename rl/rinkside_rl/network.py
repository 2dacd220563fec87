"""The policy's network, and the distribution over actions that it defines."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, cast

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rinkside_envs.game import Spaces
from rinkside_rl.policy import MAX_DEVIATIONS, Policy
from rinkside_rl.tensorfile import Tensors

MIN_DEVIATION = 1e-4
RETURN_MEMORY = 50  # updates over which the scale of returns is averaged
LOG_SQRT_TAU = 0.5 * math.log(math.tau)


def uses_bf16(precision: str, device: torch.device) -> bool:
    """`auto` means bf16 only in hardware, since emulating it is far slower than fp32."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))


def as_tensor(array: NDArray[Any]) -> Tensor:
    """A view of a batch's column, even a read-only one. An int16 column holds bf16."""
    tensor = torch.from_dlpack(array)
    return tensor.view(torch.bfloat16) if tensor.dtype == torch.int16 else tensor


class Prediction:
    """What the network says about a batch.

    Everything is laid out [output, batch]: a softmax over a few logits then runs along long rows.
    Actions follow the same layout, as each branch's choice and then each amount.
    """

    def __init__(self, outputs: Tensor, network: "Network") -> None:
        self._network = network
        *self.logits, self.means, values = outputs.split([*network.sizes, len(network.log_std), 1])
        self.values = values.squeeze(0)  # in units of the spread of returns

    def judge(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Each action's log-probability, and each distribution's entropy."""
        branches = len(self.logits)
        log_p = entropy = actions.new_zeros(())
        if branches:
            log_all = torch.cat([logits.log_softmax(0) for logits in self.logits])
            rows = actions[:branches].long() + self._network.first_rows
            log_p = log_all.gather(0, rows).sum(0)
            entropy = -(log_all.exp() * log_all).sum(0)
        if len(self.means):
            log_std = self._network.log_std[:, None]
            distance = (actions[branches:] - self.means) / log_std.exp()
            log_p = log_p - (0.5 * distance**2 + log_std + LOG_SQRT_TAU).sum(0)
            entropy = entropy + (log_std + LOG_SQRT_TAU + 0.5).sum()
        return log_p, entropy


class Moments(nn.Module):
    """A running mean and deviation, which travel with the weights."""

    mean: Tensor
    deviation: Tensor
    batches: Tensor

    def __init__(self, size: int, memory: float = math.inf) -> None:
        super().__init__()
        self._memory = memory
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.register_buffer("batches", torch.zeros(1))

    def learn(self, batch: Tensor) -> None:
        share = 1 / self.batches.add_(1).clamp(max=self._memory)
        shift = batch.mean(0) - self.mean
        spread = (batch - batch.mean(0)).square_().mean(0)
        variance = (1 - share) * (self.deviation**2 + share * shift**2) + share * spread
        self.mean += share * shift
        self.deviation.copy_(variance.sqrt().clamp(min=MIN_DEVIATION))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.deviation


class Network(nn.Module):
    """A ReLU trunk, and one head for the logits, the amounts' means and the value."""

    first_rows: Tensor  # of each branch's logits, among the outputs

    def __init__(self, spaces: Spaces, hidden: Sequence[int]) -> None:
        super().__init__()
        self.bf16 = False  # for the matrix products only
        self.sizes = [len(choices) for choices in spaces.actions.values()]
        starts = torch.tensor([0, *itertools.accumulate(self.sizes)])[:-1, None]
        self.register_buffer("first_rows", starts, persistent=False)
        widths = (len(spaces.observations), *hidden)
        self.inputs = Moments(widths[0]) if spaces.normalize else None
        self.trunk = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(widths))
        self.head = nn.Linear(widths[-1], sum(self.sizes) + len(spaces.amounts) + 1)
        self.log_std = nn.Parameter(torch.full((len(spaces.amounts),), math.log(0.5)))
        self.returns = Moments(1, RETURN_MEMORY)

    @classmethod
    def of(cls, policy: Policy) -> "Network":
        network = cls(policy.about.spaces, policy.about.hidden)
        network.load(policy.weights)
        return network

    def initialize(self, seed: int) -> None:
        """Start with every action about equally likely."""
        generator = torch.Generator().manual_seed(seed)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                gain = 0.01 if layer is self.head else math.sqrt(2)
                nn.init.orthogonal_(layer.weight, gain, generator)
                nn.init.zeros_(layer.bias)

    def weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def forward(self, observations: Tensor) -> Prediction:
        return self.predict(self.prepare(observations))

    def prepare(self, observations: Tensor) -> Tensor:
        """The trunk's inputs. A learner does this once a batch, not once a minibatch."""
        if self.inputs:
            observations = self.inputs(observations).clamp_(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        return observations.to(torch.bfloat16 if self.bf16 else torch.float32)

    def predict(self, inputs: Tensor) -> Prediction:
        return Prediction(self.outputs(inputs), self)

    def outputs(self, inputs: Tensor) -> Tensor:
        """[output, batch]: each branch's logits, the amounts' means and the value."""
        for layer in cast(Iterable[nn.Linear], self.trunk):
            weight, bias = layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype)
            inputs = nn.functional.linear(inputs, weight, bias).relu_()
        return (self.head.weight.to(inputs.dtype) @ inputs.T).float() + self.head.bias[:, None]

    def as_returns(self, values: Tensor) -> Tensor:
        return values * self.returns.deviation + self.returns.mean

    @torch.no_grad()
    def rescale(self, observations: Tensor, returns: Tensor) -> None:
        """Follow the data's scale, so that learning does not depend on the units of a reward.

        The value head is adjusted to match, and its estimates stay what they were.
        """
        if self.inputs:
            self.inputs.learn(observations)
        old_deviation, old_bias = (
            self.returns.deviation.clone(),
            self.as_returns(self.head.bias[-1:]),
        )
        self.returns.learn(returns[:, None])
        self.head.weight[-1] *= old_deviation / self.returns.deviation
        self.head.bias[-1:] = self.returns(old_bias)
