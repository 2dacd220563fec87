"""Goal-oriented action planning over a blackboard of booleans, one bit each."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple


class Condition(NamedTuple):
    """Facts that are true and facts that are false. It says nothing of the rest."""

    true: int = 0
    false: int = 0

    def holds(self, facts: int) -> bool:
        return facts & self.true == self.true and not facts & self.false

    def imposed_on(self, facts: int) -> int:
        return facts & ~self.false | self.true


class Action(NamedTuple):
    move: int  # how the bot carries it out
    needs: Condition
    effect: Condition
    cost: float


class Goal(NamedTuple):
    name: str
    when: Condition
    wants: Condition


def cheapest_plan(facts: int, wants: Condition, actions: Sequence[Action]) -> list[Action] | None:
    """The cheapest actions that lead from `facts` to `wants`, if any do: Dijkstra's search."""
    frontier: list[tuple[float, int, list[Action]]] = [(0, facts, [])]
    seen = set()
    while frontier:
        cost, facts, plan = heapq.heappop(frontier)
        if wants.holds(facts):
            return plan
        if facts in seen:
            continue
        seen.add(facts)
        for action in actions:
            if action.needs.holds(facts) and (after := action.effect.imposed_on(facts)) not in seen:
                heapq.heappush(frontier, (cost + action.cost, after, [*plan, action]))
    return None


def choose_plan(facts: int, goals: Sequence[Goal], actions: Sequence[Action]) -> list[Action]:
    """The plan for the first goal that applies, is not yet met and can be met."""
    for goal in goals:
        if goal.when.holds(facts) and (plan := cheapest_plan(facts, goal.wants, actions)):
            return plan
    return []
