"""The learner alone, on a GPU if there is one. It imports no Ray.

An update is timed as the learner does it: from arrays in main memory to weights in main memory.
"""

import functools
import timeit

import torch

from benchmarks.measure import hardware, print_table, spread
from rinkside_rl.batch import Batch
from rinkside_rl.network import Network, uses_bf16
from rinkside_rl.ppo import Trainer
from rinkside_rl.settings import PPO
from tests.support.learning import coach_for, sampled_batch

FRAGMENT = 16_384  # steps
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# The hidden layers, the fragments in a batch, and the minibatch.
CASES = [("[128, 128]", 1, 2_048), ("[512, 512, 512]", 1, 2_048)]
GPU_CASES = [("[128, 128]", 8, 2_048), ("[128, 128]", 8, 16_384), ("[128, 128]", 64, 32_768)]


def learn(trainer: Trainer, batches: list[Batch], settings: PPO) -> None:
    assert trainer.update(batches, settings, 0)
    trainer.network.weights()
    trainer.moments()


def timed(hidden: str, fragments: int, minibatch: int) -> list[object]:
    coach = coach_for(f"model.hidden={hidden}", f"ppo.minibatch={minibatch}", "ppo.lr=1e-5")
    trainer = Trainer(Network.of(coach.policy).to(DEVICE))
    batches = [sampled_batch(coach.policy, FRAGMENT, seed) for seed in range(fragments)]
    if uses_bf16("auto", DEVICE):
        trainer.network.bf16 = True
        halves = (torch.tensor(b.observations).bfloat16().view(torch.int16) for b in batches)
        batches = [b._replace(observations=h.numpy()) for b, h in zip(batches, halves, strict=True)]
    job = functools.partial(learn, trainer, batches, coach.settings.ppo)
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
