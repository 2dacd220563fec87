"""Chooses the next candidate's values. The same state always gives the same answer."""

import itertools
from random import Random
from typing import Any

from rinkside_rl.sweeps.plan import Plan
from rinkside_rl.sweeps.space import Choice, Dimension, Values
from rinkside_rl.sweeps.state import SweepState

REDRAWS = 20  # to find values that no candidate has had
RANDOM_START = 4  # candidates, before Optuna has something to go on
RESAMPLE = 0.25  # the chance that a mutation forgets the value, rather than nudging it
INHERITED = ("model", "model.hidden", "model.critic", "seed")  # a copied policy keeps these
INPUTS = ("sliders", "limits")  # and the settings that start so, as they give it inputs


def propose(plan: Plan, state: SweepState) -> Values:
    number = len(state.candidates)
    if plan.sweep.search == "grid":
        grid = itertools.product(*(dimension.grid() for dimension in plan.space.values()))
        return dict(zip(plan.space, next(itertools.islice(grid, number, None)), strict=True))
    random = Random(f"{plan.base.seed} {number}")
    tried = [candidate.values for candidate in state.candidates]
    guided = plan.sweep.search == "optuna" and number >= RANDOM_START
    values = _ask_optuna(plan, state, random) if guided else _draw(plan, random)
    for _ in range(REDRAWS):
        if values in tried:
            values = _draw(plan, random)
    return values


def mutate(plan: Plan, values: Values, random: Random) -> Values:
    def mutated(value: Any, dimension: Dimension) -> Any:
        fresh = random.random() < RESAMPLE
        return dimension.draw(random) if fresh else dimension.nudge(value, random)

    return {
        key: value
        if key in INHERITED or key.startswith(INPUTS)
        else mutated(value, plan.space[key])
        for key, value in values.items()
    }


def _draw(plan: Plan, random: Random) -> Values:
    return {key: dimension.draw(random) for key, dimension in plan.space.items()}


def _ask_optuna(plan: Plan, state: SweepState, random: Random) -> Values:
    """Its TPE sampler reads only the order of results, so it is told the ranking, failures last."""
    import optuna
    from ray.tune.search.optuna import OptunaSearch

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = {str(number): dimension for number, dimension in enumerate(plan.space.values())}
    domains = OptunaSearch.convert_search_space({key: _domain(each) for key, each in space.items()})
    sampler = optuna.samplers.TPESampler(n_startup_trials=2, seed=random.getrandbits(32))
    search = OptunaSearch(domains, metric="place", mode="min", sampler=sampler)
    failed = [candidate for candidate in state.candidates if candidate.failed]
    for place, candidate in enumerate([*state.ranking(), *failed]):
        point = {
            key: each.values.index(value) if isinstance(each, Choice) else value
            for (key, each), value in zip(space.items(), candidate.values.values(), strict=True)
        }
        search.add_evaluated_point(point, place)
    asked = search.suggest("next")
    return {
        name: each.values[asked[key]] if isinstance(each, Choice) else each.tidy(asked[key])
        for name, (key, each) in zip(plan.space, space.items(), strict=True)
    }


def _domain(dimension: Dimension) -> Any:
    from ray import tune

    if isinstance(dimension, Choice):  # by index, since Optuna takes no lists or mappings
        return tune.choice(range(len(dimension.values)))
    low, high, log = dimension.low, dimension.high, dimension.log
    if dimension.whole:
        return (tune.lograndint if log else tune.randint)(int(low), int(high) + 1)
    return (tune.loguniform if log else tune.uniform)(low, high)
