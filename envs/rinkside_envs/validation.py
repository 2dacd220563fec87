"""Checks the names and numbers that a user chooses for a game."""

from collections.abc import Mapping

from rinkside_proto.errors import UserError, unknown
from rinkside_proto.table import GameInfo


def check_names(
    key: str, kind: str, given: Mapping[str, object], known: Mapping[str, object]
) -> None:
    for name in given:
        if name not in known:
            raise UserError(f"{key}: {unknown(kind, name, known)}")


def check_options(key: str, options: Mapping[str, float], info: GameInfo) -> None:
    fields = {field.name: field for field in info.options}
    check_names(key, "option", options, fields)
    for name, value in options.items():
        field = fields[name]
        if not field.low <= value <= field.high or (field.whole and value % 1):
            raise UserError(
                f"{key}.{name} is {value:g}, but should be a {'whole ' * field.whole}number "
                f"from {field.low:g} to {field.high:g}"
            )
