"""The forms that an exported file may take on its way into a game, and the ways to break it."""

import os
import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.csharp.player import CSharpError, changed, exported, python_actions, steps_of
from tests.godot.engine import godot
from tests.godot.policies import GROUPED, random_groups, random_policy

pytestmark = pytest.mark.dotnet

ODD_NAME = 'a "quoted"\tname\\ ; é 🏒'
SPACES = replace(GROUPED, amounts=("aim", ODD_NAME))
POLICY = changed(random_policy("game", SPACES, memory=6), tick_rate=60.0, decision_ticks=6)
TEXT = exported(POLICY).decode()
FORMS = {
    "CRLF and a BOM": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "StringName keys": re.sub(r'(?m)^("\w+":)', r"&\1", TEXT),
    "escapes": TEXT.replace("é", r"\u00e9").replace("🏒", r"\U01f3d2"),
    "comments and commas": TEXT.replace(",\n", ", ; a note\n").replace("\n}", ",\n}"),
    "a packed array": re.sub(r'("observations": )\[(.*?)\]', r"\1PackedStringArray(\2)", TEXT),
}


def assert_plays(player, file):
    groups = random_groups(POLICY, 5)
    steps = steps_of(POLICY, groups)
    found = player.actions(file, steps)
    np.testing.assert_allclose(found, python_actions(POLICY, groups), atol=2e-4)
    assert ODD_NAME in player.run(file, steps=steps, difficulty=1)["actions"][0]


@pytest.mark.parametrize("form", FORMS)
def test_another_form_plays_the_same(player, form):
    assert FORMS[form] != TEXT
    assert_plays(player, FORMS[form].encode())


@pytest.mark.godot
def test_what_godot_makes_of_the_file_plays_the_same(player, tmp_path):
    (tmp_path / "project.godot").touch()
    (tmp_path / "bot.tres").write_text(TEXT)
    script = Path(__file__).with_name("resave.gd")
    home = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    command = [godot(), "--headless", "--path", tmp_path, "--script", script]
    subprocess.run(command, env=os.environ | home, check=True, timeout=120)
    assert 'uid="uid://' in (tmp_path / "saved.tres").read_text()
    for typed in ("Array[Projection]([", "Dictionary[StringName, Variant]({"):
        assert typed in (tmp_path / "typed.tres").read_text()
    for name in ("saved.tres", "typed.tres", "var_to_str.txt"):
        assert_plays(player, (tmp_path / name).read_bytes())
    with pytest.raises(CSharpError, match="is not a text resource"):
        player.run((tmp_path / "binary.res").read_bytes())


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"(?s).*", "", "is not a text resource from `rinkside export --godot`"),
        ("_rinkside", "_other", "is not a text resource"),
        (r'format": 4', 'format": 7', "has format 7, and this library reads up to 6"),
        (r'(?s)"gru".*', "", r"damaged: line \d+ ends too early; export it again"),
        (r"Vector4\(", "Vector4(1.2.3, ", r"line \d+ has '1.2.3' where a number should be"),
        (r'"steps": ', "<<<<<<< HEAD\n", r"has '<' where '\"' should be"),
        (r'"steps": ', '"steps": ' + "[" * 100_000, "nests too deeply"),
        (r'"gru"', '"grue"', "'gru' is missing"),
        (r'"memory": 6', '"memory": 60', r"'gru\.features\.bias' has 20 numbers, not 180"),
        (r"Projection\(.*?\), ", "", r"'layers\[0\]\.weight' has \d+ numbers, not \d+"),
        (r"Projection\([^,]*", "Projection(inf", "has a number that is not finite"),
        (r'"game": "game"', '"game": 3', "'game' is not a string"),
        (r'"stride": \d', '"stride": 0', "stride' is not a number in its range"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_file_is_refused_with_the_reason(player, pattern, replacement, message):
    with pytest.raises(CSharpError, match=rf"^PolicyException: \S*bot\.tres .*{message}"):
        player.run(re.sub(pattern, replacement, TEXT, count=1).encode())


def test_a_mutated_file_is_refused_or_plays(player):
    """It never fails later, or with an exception of another kind."""
    rng, steps = random.Random(0), [{"observations": [1] * 5}]
    structure = [found.span() for found in re.finditer(r'(?<=": )[^\s,]+|[][{}]', TEXT)]
    errors = []
    for start, end in rng.sample(structure, 150):
        new = rng.choice(["", "0", "-1", "3", "1e9", "0.5", "[]", "{}", "null", '"x"'])
        try:
            player.run((TEXT[:start] + new + TEXT[end:]).encode(), steps=steps)
        except CSharpError as error:
            errors.append(str(error))
    assert errors
    assert [error for error in errors if not error.startswith("PolicyException")] == []
