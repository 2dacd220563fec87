from typing import Annotated

import typer

from rinkside_rl.commands import Experiment, Json


def command(
    run: Annotated[str, typer.Argument(help="A run folder or a policy file, which is changed.")],
    against: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="By default, the strongest bot.")
    ] = None,
    matches: Annotated[
        int, typer.Option(min=10, max=100_000, help="For each of up to 17 measurements.")
    ] = 400,
    experiment: Experiment = None,
    as_json: Json = False,
) -> None:
    """Measure a policy, so that --strength and --difficulty stand for known results."""
    import contextlib
    import dataclasses
    import json
    import sys

    from rinkside_rl.evaluation.calibrate import calibrate, table

    with contextlib.redirect_stdout(sys.stderr):  # where a task's own output goes
        calibration = calibrate(run, against, experiment, matches)
    print(json.dumps(dataclasses.asdict(calibration)) if as_json else "\n".join(table(calibration)))
