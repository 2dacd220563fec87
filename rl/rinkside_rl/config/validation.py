"""Checks settings against their model, and says what is wrong in the user's terms."""

import reprlib
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rinkside_proto.errors import UserError, unknown


def validate[Parsed: BaseModel](model: type[Parsed], tree: Any, prefix: str = "") -> Parsed:
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        problems: dict[str, str] = {}
        # Of a union's branches, the one that got furthest has the most to say.
        for problem in sorted(error.errors(), key=_progress, reverse=True):
            key = prefix + _key(problem["loc"], tree)
            if not any(known == key or known.startswith(f"{key}.") for known in problems):
                problems[key] = _explain(problem, key, model, prefix)
        raise UserError("\n".join(problems.values())) from None


def _progress(problem: ErrorDetails) -> tuple[int, bool]:
    return len(problem["loc"]), not problem["type"].endswith("_type")


def _key(location: Sequence[str | int], tree: Any) -> str:
    """The dotted key that the user wrote, without pydantic's names for a union's branches."""
    parts = []
    for part in location:
        if (isinstance(tree, dict) and part in tree) or (
            isinstance(tree, list) and isinstance(part, int)
        ):
            parts.append(str(part))
            tree = tree[part]  # type: ignore[index]
    return ".".join(parts)


def _explain(problem: ErrorDetails, key: str, model: type[BaseModel], prefix: str) -> str:
    if problem["type"] == "extra_forbidden":
        return _unknown_setting(key, _all_keys(model, prefix))
    if problem["type"] == "missing":
        return f"{key}.{problem['loc'][-1]} is missing".lstrip(".")
    if problem["type"] in ("model_type", "dict_type"):
        return f"{key} is {reprlib.repr(problem['input'])}, but should hold 'key: value' settings"
    message = problem["msg"].removeprefix("Value error, ").replace("tuple", "list")
    message = message.replace("Tuple", "List").partition(", unable to parse")[0]
    return f"{key} is {reprlib.repr(problem['input'])}: {message}" if key else message


def _unknown_setting(key: str, keys: list[str]) -> str:
    """Suggests `ppo.lr` for `lr`, which is spelled right but misplaced."""
    name = key.rpartition(".")[2]
    if elsewhere := [known for known in keys if known.rpartition(".")[2] == name]:
        return f"unknown setting {key!r}; did you mean {min(elsewhere, key=len)!r}?"
    return unknown("setting", key, keys)


def _all_keys(model: type[BaseModel], prefix: str) -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        keys.append(prefix + name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += _all_keys(kind, f"{prefix}{name}.")
    return keys
