"""The learner alone, on a GPU if there is one. It imports no Ray.

An update is timed as the learner does it: from arrays in main memory to weights in main memory.
"""

import functools
import timeit

import torch

from benchmarks.measure import hardware, print_table, spread
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.network import new_policy
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.ppo.learner import Learner
from tests.support.learning import config_for, hyperparameters, sampled_batch

FRAGMENT, MATCHES = 16_384, 1_024  # steps, and their rows
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# The hidden layers, the fragments in a batch, and the minibatch.
CASES = [("[128, 128]", 1, 2_048), ("[512, 512, 512]", 1, 2_048)]
GPU_CASES = [("[128, 128]", 8, 2_048), ("[128, 128]", 8, 16_384), ("[128, 128]", 64, 32_768)]


def fragment(policy: Policy, dtype: torch.dtype, seed: int) -> Batch:
    """With the shapes and types that a worker sends."""
    steps = sampled_batch(policy, FRAGMENT + MATCHES, seed)
    inputs = torch.tensor(steps.observations[INPUTS][0]).to(dtype)
    inputs = inputs.view(torch.int16) if dtype == torch.bfloat16 else inputs
    seen, ends, acting, *rest = (
        each.reshape(-1, MATCHES, *each.shape[1:])
        for each in (inputs.numpy(), *(array[0] for array in steps[1:]))
    )
    return Batch({INPUTS: seen}, ends, acting, *(each[:-1] for each in rest))


def timed(hidden: str, fragments: int, minibatch: int) -> list[object]:
    config = config_for(f"model.hidden={hidden}")
    policy = new_policy(config.game, config.settings.model, 1)
    learner = Learner(policy, {}, "auto", DEVICE)
    batches = [fragment(policy, learner.network.dtype, seed) for seed in range(fragments)]
    job = functools.partial(learner.update, batches, hyperparameters(2, minibatch, lr=1e-5), 0)
    assert job().health
    seconds = timeit.repeat(job, number=1, repeat=17)[2:]
    rates = spread([fragments * FRAGMENT / each / 1e6 for each in seconds], ".2f")
    return [hidden, f"{fragments * FRAGMENT:,}", f"{minibatch:,}", rates]


if __name__ == "__main__":
    torch.set_num_threads(1)
    on_gpu = DEVICE.type == "cuda"
    print(f"On {torch.cuda.get_device_name() if on_gpu else 'one core'}; {hardware()}.\n")
    cases = sorted(CASES + GPU_CASES * on_gpu)
    print_table(
        ("Hidden", "Batch", "Minibatch", "Million steps a second"), (timed(*c) for c in cases)
    )
