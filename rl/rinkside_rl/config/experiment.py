"""Reads settings from YAML and key=value, and lays them over one another."""

import io
import itertools
import math
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node

from rinkside_envs.external import PREFIXES
from rinkside_envs.game import EXTERNAL
from rinkside_envs.registry import experiment_files
from rinkside_proto.errors import UserError, unknown
from rinkside_rl.config.relative_paths import anchored
from rinkside_rl.config.settings import Settings
from rinkside_rl.config.validation import validate

MAX_FILE_BYTES = 100_000
MAX_VALUES = 100_000  # with every alias spelled out
WHOLE_VALUES = {"opponent", "parameters", "resources"}  # their keys are names, which may hold dots

Tree = dict[str, Any]


def split_words(words: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """A command's EXPERIMENT, if it has one, and its key=value overrides."""
    if words and ("=" not in words[0] or os.path.isfile(words[0])):
        return words[0], words[1:]
    return None, words


def load_settings(experiment: str | None, overrides: Sequence[str] = ()) -> Settings:
    """The game's defaults, then the experiment, then each key=value."""
    chosen: Tree = {}
    words = parse_overrides(overrides)
    if experiment and Path(experiment).is_file():
        chosen = anchored(read_file(Path(experiment)), Path(experiment).parent)
    elif experiment in experiment_files():
        chosen = read_file(experiment_files()[experiment])
    elif experiment and (Path(experiment).suffix or Path(experiment).name != experiment):
        raise UserError(f"there is no experiment file {experiment}")
    elif experiment:
        raise UserError(unknown("experiment", experiment, sorted(experiment_files())))
    tree = _layered([chosen, words])
    if not tree.get("game") and (tree.get("command") or tree.get("godot")):
        words["game"] = tree["game"] = EXTERNAL
    return validate(Settings, _layered([_game_defaults(tree), chosen, words]))


def change_settings(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """These settings with some keys, dotted or nested, set anew."""
    return validate(Settings, _layered([settings.model_dump(mode="json"), merge({}, changes)]))


def parse_overrides(overrides: Iterable[str]) -> Tree:
    tree: Tree = {}
    for override in overrides:
        key, equals, value = override.partition("=")
        if not (key and equals):
            raise UserError(f"{override!r} is not key=value")
        if not value.strip():
            raise UserError(f"{override!r} gives no value; write {key}=null to clear a setting")
        tree = merge(tree, {key: _parse_yaml(value, key)})
    return anchored(tree, Path())


def read_file(path: Path) -> Tree:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise UserError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for an experiment")
    tree = _parse_yaml(content, str(path))
    if not isinstance(tree, dict | None):
        raise UserError(
            f"{path} should hold settings as 'key: value' lines, not {reprlib.repr(tree)}"
        )
    return merge({}, tree or {})


def to_yaml(settings: Settings) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.default_flow_style = False
    yaml.dump(settings.model_dump(mode="json", exclude_none=True), text)
    return text.getvalue()


def merge(base: Tree, changes: Mapping[Any, Any], depth: int = 0) -> Tree:
    """`base` with `changes` laid over it. The key `a.b` means `b` inside `a`."""
    merged = dict(base)
    for dotted, value in changes.items():
        key, _, rest = str(dotted).partition(".")
        if depth and key not in WHOLE_VALUES:
            key, rest = str(dotted), ""  # such as the reward term "hit.wall"
        inner = merged[key] if isinstance(merged.get(key), dict) else {}
        below = depth + (key != "sliders")  # each slider is a section of its own
        if key == "parameters" and not rest and isinstance(value, dict):
            merged[key] = inner | value
        elif key in WHOLE_VALUES:
            merged[key] = inner | {rest: value} if rest else value
        elif rest:
            merged[key] = merge(inner, {rest: value}, below)
        elif isinstance(value, dict) and not depth:
            merged[key] = merge(inner, value, below)
        else:
            merged[key] = value
    return merged


def _layered(layers: Iterable[Tree]) -> Tree:
    """Later layers win, and one that sets any part of `stop` sets all of it."""
    tree: Tree = {}
    for layer in layers:
        if "stop" in layer:
            tree.pop("stop", None)
        tree = merge(tree, layer)
    # A known key with nothing under it, as when all its lines are commented out, is the default.
    return {k: v for k, v in tree.items() if v is not None or k not in Settings.model_fields}


def _game_defaults(tree: Tree) -> Tree:
    game = str(tree.get("game", Settings().game))
    name = EXTERNAL if game.startswith(PREFIXES) else game
    return read_file(experiment_files()[name]) if name in experiment_files() else {}


def _parse_yaml(content: str | bytes, source: str) -> Any:
    try:
        if _count_values(YAML(typ="safe", pure=True).compose(content), {}) > MAX_VALUES:
            raise UserError(f"the aliases in {source} stand for over {MAX_VALUES:,} values")
        return YAML(typ="safe", pure=True).load(content)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = str(error.problem).replace("character '\\t'", "a tab (indent with spaces)")
        raise UserError(f"{source}, line {mark.line + 1}: not valid YAML: {problem}") from error
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        reason = str(error).splitlines()[0]
        raise UserError(f"{source} is not YAML text in UTF-8: {reason}") from error


def _count_values(node: Node | None, counted: dict[int, float]) -> float:
    if not isinstance(node, CollectionNode):
        return 1
    if id(node) not in counted:
        counted[id(node)] = math.inf  # which is the answer if it holds itself
        inner = itertools.chain(*node.value) if isinstance(node, MappingNode) else node.value
        counted[id(node)] = 1.0 + sum(_count_values(each, counted) for each in inner)
    return counted[id(node)]
