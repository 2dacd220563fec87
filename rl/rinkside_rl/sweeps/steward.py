"""Keeps the folder and the screen in step with the schedule."""

from rinkside_proto.errors import UserError
from rinkside_rl.folder import POLICY
from rinkside_rl.policy import read_policy
from rinkside_rl.settings import Settings
from rinkside_rl.sweeps.hparams import write_hparams
from rinkside_rl.sweeps.preparation import Prepared
from rinkside_rl.sweeps.schedule import Leg, News, Schedule
from rinkside_rl.sweeps.terminal import Scoreboard


class Steward:
    def __init__(self, prepared: Prepared) -> None:
        self.plan, self.ledger, self.folder = prepared.plan, prepared.ledger, prepared.folder
        self.schedule = Schedule(self.plan, self.ledger, self.folder.copy_trial)
        self.scoreboard = Scoreboard(self.schedule)

    def next_leg(self) -> tuple[Leg, Settings] | None:
        """Its candidate is on disk before it starts."""
        while leg := self.schedule.next_leg():
            try:
                settings = self.plan.settings(leg.values)
            except UserError as error:  # values that are each fine may not fit together
                self.record(leg, News(error=str(error)))
                continue
            self.folder.save(self.ledger)
            self.scoreboard.refresh()
            return leg, settings
        return None

    def record(self, leg: Leg, news: News) -> None:
        candidate, trial = self.schedule.record(leg, news)
        if news.mark and candidate.rounds == len(trial.marks):
            write_hparams(self.folder.path, candidate, self.plan.space)
        if news.last:
            self._save()
        self.scoreboard.show(trial, news)

    def settle(self) -> None:
        """Once nothing trains any more. Interrupted trials have saved since their last news."""
        for _, trial in self.schedule.running.values():
            policy = self.folder.path / trial.name / POLICY
            trial.steps = read_policy(policy).about.steps if policy.exists() else 0
        self.schedule.running.clear()
        self._save()

    def _save(self) -> None:
        self.folder.save(self.ledger)
        if ranking := self.ledger.ranking():
            best = ranking[0]
            self.folder.save_best(self.plan.settings(best.values | {"seed": best.trials[0].seed}))
