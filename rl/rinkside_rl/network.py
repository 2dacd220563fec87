"""The policy's network, forwards and backwards.

The derivatives are written out, since autograd's bookkeeping for a network this small takes nearly
as long as its arithmetic. The tests hold them to autograd's.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, cast

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rinkside_envs.game import Spaces
from rinkside_proto.table import FLOAT_MAX
from rinkside_rl.policy import MAX_DEVIATIONS, Policy
from rinkside_rl.tensorfile import Tensors

MIN_DEVIATION = 1e-30
RESOLUTION = 1e-6  # of a mean: smaller changes are lost in the rounding of 32 bits
MAX_GROWTH = 4.0  # of an input's deviation in one update, for which its weights make up
RETURN_MEMORY = 50  # updates over which the scale of returns is averaged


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


def _bits(values: Tensor) -> Tensor:
    """The same memory as integers of the same sign, which a CPU compares far faster than bf16."""
    return values.view(torch.int16 if values.dtype == torch.bfloat16 else torch.int32)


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
        """In 64 bits, where no square overflows. The largest float stands for "nothing there"."""
        real = ~(batch.abs() >= FLOAT_MAX)
        count, batch = real.sum(0), batch.double()
        mean = batch.where(real, 0).sum(0) / count.clamp(min=1)
        spread = (batch - mean).where(real, 0).square_().sum(0) / count.clamp(min=1)
        share = (count > 0).double() / self.batches.add_(1).clamp(max=self._memory)
        shift = mean - self.mean
        variance = (1 - share) * (self.deviation.double() ** 2 + share * shift**2) + share * spread
        self.mean.copy_(self.mean + share * shift)
        floor = (RESOLUTION * self.mean.abs()).clamp(min=MIN_DEVIATION)
        self.deviation.copy_(variance.sqrt().maximum(floor))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.deviation


class Network(nn.Module):
    """A ReLU trunk, and one head for the logits, the amounts' means and the value."""

    first_rows: Tensor  # of each branch's logits, among the outputs
    in_branch: Tensor  # [branch, logit], 1 or 0

    def __init__(self, spaces: Spaces, hidden: Sequence[int]) -> None:
        super().__init__()
        self.bf16 = False  # for the matrix products only
        self.sizes = [len(choices) for choices in spaces.actions.values()]
        starts = torch.tensor([0, *itertools.accumulate(self.sizes)])[:-1, None]
        self.register_buffer("first_rows", starts, persistent=False)
        branch = torch.tensor([n for n, size in enumerate(self.sizes) for _ in range(size)])
        in_branch = branch == torch.arange(len(self.sizes))[:, None]
        self.register_buffer("in_branch", in_branch.float(), persistent=False)
        self.logits = slice(0, len(branch))  # rows of the outputs; the value is in the last
        self.means = slice(len(branch), len(branch) + len(spaces.amounts))
        widths = (len(spaces.observations), *hidden)
        self.inputs = Moments(widths[0]) if spaces.normalize else None
        self._hidden = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        self.trunk = nn.ModuleList(self._hidden)  # registers them; the list is quicker to read
        self.head = nn.Linear(widths[-1], self.means.stop + 1)
        self.log_std = nn.Parameter(torch.full((len(spaces.amounts),), math.log(0.5)))
        self.returns = Moments(1, RETURN_MEMORY)
        self.requires_grad_(False)

    @classmethod
    def of(cls, policy: Policy) -> Network:
        network = cls(policy.about.spaces, policy.about.hidden)
        network.load(policy.weights)
        return network

    def initialize(self, seed: int) -> None:
        """Start with every action about equally likely, and every value 0, in any unit."""
        generator = torch.Generator().manual_seed(seed)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                gain = 0.01 if layer is self.head else math.sqrt(2)
                nn.init.orthogonal_(layer.weight, gain, generator)
                nn.init.zeros_(layer.bias)
        nn.init.zeros_(self.head.weight[-1])

    def weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def forward(self, observations: Tensor) -> Tensor:
        return self.outputs(self.activations(self.prepare(observations)))

    def prepare(self, observations: Tensor) -> Tensor:
        """The trunk's inputs. A learner does this once a batch, not once a minibatch."""
        if self.inputs:
            observations = self.inputs(observations).clamp_(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        return observations.to(torch.bfloat16 if self.bf16 else torch.float32)

    def activations(self, inputs: Tensor) -> list[Tensor]:
        """What each layer takes in, up to the head, as [step, unit]."""
        activations = [inputs]
        for layer in self._hidden:
            weight, bias = layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype)
            activations.append(values := nn.functional.linear(activations[-1], weight, bias))
            # The quick ReLU may swallow a NaN, which only a learner then finds, in its gradient.
            (_bits(values) if self.training else values).clamp_min_(0)
        return activations

    def outputs(self, activations: list[Tensor]) -> Tensor:
        """[output, step]: each branch's logits, the amounts' means and the value."""
        head, last = self.head, activations[-1]
        return (head.weight.to(last.dtype) @ last.T).float().add_(head.bias[:, None])

    def backpropagate(self, activations: list[Tensor], gradient: Tensor) -> None:
        """Fill each layer's `grad`, given the outputs' gradient. This spoils the activations."""
        gradient = gradient.to(activations[0].dtype).T
        for layer, inputs in zip((self.head, *self._hidden[::-1]), activations[::-1], strict=True):
            cast(Tensor, layer.bias.grad).copy_(gradient.sum(0))
            cast(Tensor, layer.weight.grad).copy_(gradient.T @ inputs)
            if inputs is not activations[0]:
                gradient = gradient @ layer.weight.to(inputs.dtype)
                _bits(gradient).mul_(_bits(inputs).clamp_max_(1))  # 0 where the ReLU was shut

    def as_returns(self, values: Tensor) -> Tensor:
        return values * self.returns.deviation + self.returns.mean

    def rescale(self, observations: Tensor, returns: Tensor) -> None:
        """Follow the data's scale, so that learning does not depend on any unit.

        The first layer and the value head are adjusted to match, so the outputs stay the same.
        """
        if self.inputs:
            self._rescale_inputs(self.inputs, observations)
        known = self.returns.batches > 0  # before that, the values mean nothing
        old_deviation, bias = self.returns.deviation.clone(), self.head.bias[-1:]
        old_bias = self.as_returns(bias)
        self.returns.learn(returns[:, None])
        self.head.weight[-1] *= (old_deviation / self.returns.deviation).where(known, 1)
        bias.copy_(self.returns(old_bias).where(known, bias))

    def _rescale_inputs(self, inputs: Moments, observations: Tensor) -> None:
        """Only the first batch, and an input that leaves its known scale, change the outputs.

        Such values were clipped before, so the weights have learned nothing about their size.
        """
        layer, known = self._hidden[0], inputs.batches > 0
        old_mean, old_deviation = inputs.mean.clone(), inputs.deviation.clone()
        inputs.learn(observations)
        growth = inputs.deviation / old_deviation
        layer.weight *= growth.where(known & (growth <= MAX_GROWTH), 1)
        layer.bias.sub_(layer.weight @ inputs(old_mean).where(known, 0))
