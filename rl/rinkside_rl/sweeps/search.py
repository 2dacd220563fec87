"""Chooses the next candidate's values. The same ledger always gives the same answer."""

import itertools
from random import Random
from typing import Any

from rinkside_rl.sweeps.ledger import Ledger
from rinkside_rl.sweeps.plan import Plan
from rinkside_rl.sweeps.space import Choice, Dimension, Values

REDRAWS = 20  # to find values that no candidate has had
RANDOM_START = 4  # candidates, before Optuna has something to go on
RESAMPLE = 0.25  # the chance that a mutation forgets the value, rather than nudging it
INHERITED = ("model", "model.hidden", "seed")  # a copied policy keeps these


def propose(plan: Plan, ledger: Ledger) -> Values:
    number = len(ledger.candidates)
    if plan.sweep.search == "grid":
        grid = itertools.product(*(dimension.grid() for dimension in plan.space.values()))
        return dict(zip(plan.space, next(itertools.islice(grid, number, None)), strict=True))
    random = Random(f"{plan.base.seed} {number}")
    tried = [candidate.values for candidate in ledger.candidates]
    guided = plan.sweep.search == "optuna" and number >= RANDOM_START
    values = _ask_optuna(plan, ledger, random) if guided else _draw(plan, random)
    for _ in range(REDRAWS):
        if values in tried:
            values = _draw(plan, random)
    return values


def mutate(plan: Plan, values: Values, random: Random) -> Values:
    def mutated(value: Any, dimension: Dimension) -> Any:
        fresh = random.random() < RESAMPLE
        return dimension.draw(random) if fresh else dimension.nudge(value, random)

    return {
        key: value if key in INHERITED else mutated(value, plan.space[key])
        for key, value in values.items()
    }


def _draw(plan: Plan, random: Random) -> Values:
    return {key: dimension.draw(random) for key, dimension in plan.space.items()}


def _ask_optuna(plan: Plan, ledger: Ledger, random: Random) -> Values:
    """Its TPE sampler reads only the order of results, so it is told the ranking, failures last."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = plan.space
    distributions = {key: _distribution(dimension) for key, dimension in space.items()}
    sampler = optuna.samplers.TPESampler(n_startup_trials=2, seed=random.getrandbits(32))
    study = optuna.create_study(sampler=sampler, direction="minimize")
    failed = [candidate for candidate in ledger.candidates if candidate.failed]
    for place, candidate in enumerate([*ledger.ranking(), *failed]):
        params = {
            key: dimension.values.index(value) if isinstance(dimension, Choice) else value
            for (key, dimension), value in zip(
                space.items(), candidate.values.values(), strict=True
            )
        }
        study.add_trial(
            optuna.trial.create_trial(params=params, distributions=distributions, value=place)
        )
    asked = study.ask(distributions).params
    return {
        key: dim.values[asked[key]] if isinstance(dim, Choice) else dim.tidy(asked[key])
        for key, dim in space.items()
    }


def _distribution(dimension: Dimension) -> Any:
    from optuna import distributions

    if isinstance(dimension, Choice):  # by index, since Optuna takes no lists or mappings
        return distributions.CategoricalDistribution(range(len(dimension.values)))
    if dimension.whole:
        return distributions.IntDistribution(int(dimension.low), int(dimension.high), dimension.log)
    return distributions.FloatDistribution(dimension.low, dimension.high, dimension.log)
