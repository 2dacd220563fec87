"""The recurrent state, which advances with each of a player's decisions."""

import torch
from torch import Tensor, nn

from rinkside_rl.model.encoders import Groups
from rinkside_rl.model.spec import MEMORY

SEQUENCE = 32  # states, through which a gradient flows back
# Two flags for each state of a sequence: whether it takes its memory from the state before it, and
# whether it is a decision. Steps that have this group are [SEQUENCE, sequences], flattened.
GATES = "memory gates"


class Memory(nn.GRUCell):
    """It computes in 32 bits, as small changes add up."""

    def advance(self, features: Tensor, prepared: Groups) -> Tensor:
        """The state after each step, whether or not that step is a decision."""
        features, stored = features.float(), prepared[MEMORY]
        if GATES not in prepared:
            return self.forward(features, stored)
        columns = (features, stored, *prepared[GATES].split(1, 1))
        states, state = [], stored.chunk(SEQUENCE)[0]
        for seen, own, follows, acting in zip(*(c.chunk(SEQUENCE) for c in columns), strict=True):
            state = own.lerp(state, follows)
            states.append(self.forward(seen, state))
            state = state.lerp(states[-1], acting)
        return torch.cat(states)
