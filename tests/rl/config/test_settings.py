import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rinkside_envs.registry import experiment_files
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import load_settings, to_yaml
from rinkside_rl.config.games import find_game
from rinkside_rl.config.resolution import resolve
from rinkside_rl.config.settings import Settings, Stop
from rinkside_rl.config.validation import _all_keys

PLAIN = "# é\nopponent: keeper\nppo:\n  lr: 3e-4\nstop: {steps: 50e6}\n"
ALIASES = "sweep:\n  a0: &a0 [1]\n" + "".join(
    f"  a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30)
)


def resolved(*overrides, experiment=None):
    settings = load_settings(experiment, overrides)
    return resolve(settings, find_game(settings))


def saved(folder, content):
    (folder / "my bot.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
    return str(folder / "my bot.yaml")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        f"---\n{PLAIN}rewards:\n  # goal: 2\n",
        "opponent: keeper\nppo.lr: '0.0003'\nstop.steps: 50_000_000",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content, tmp_path):
    expected = load_settings(None, ["opponent=keeper", "ppo.lr=3e-4", "stop.steps=50e6"])
    assert (expected.ppo.lr, expected.stop) == (0.0003, Stop(steps=50_000_000))
    assert load_settings(saved(tmp_path, content)) == expected


def test_words_override_the_file_which_overrides_the_games_defaults(tmp_path):
    settings = load_settings(saved(tmp_path, PLAIN), ["ppo.epochs=3", "stop.seconds=5"])
    assert (settings.ppo.lr, settings.ppo.epochs) == (3e-4, 3)
    assert (
        settings.ppo.discount == load_settings("polypuck").ppo.discount != Settings().ppo.discount
    )
    assert settings.stop == Stop(seconds=5)


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("ppo.epocs=3", "did you mean 'ppo.epochs'"),
        ("lr=1e-3", "did you mean 'ppo.lr'"),
        ("rewards.gaol=1", "did you mean 'goal'"),
        ("opponent=gaop", "did you mean 'goap'"),
        ("game=polypuk", "did you mean 'polypuck'"),
        ("options.seconds=0", "options.seconds is 0"),
        ("ppo.lr=fast", "ppo.lr is 'fast'"),
        ("ppo.lr=-1", "ppo.lr is -1"),
        ("ppo.lr=.nan", "ppo.lr is nan"),
        ("ppo.epochs=true", "ppo.epochs is True"),
        ("ppo.epochs=1.5", "ppo.epochs is 1.5"),
        ("ppo=3", "ppo is 3"),
        ("workers=0", "workers is 0"),
        ("model.hidden=[64, 0]", "model.hidden.1 is 0"),
        ("hosts=[nowhere]", "hosts is"),
        ("opponent={goap: 0}", "weight above 0"),
        ("curriculum=[{opponent: idle}]", "curriculum.0.until is missing"),
        ("ppo.batch=4e6", "the limit is 1 GiB"),
        ("seed", "is not key=value"),
        ("seed=", "gives no value"),
    ],
)
def test_a_mistake_is_named(word, said):
    with pytest.raises(UserError, match=re.escape(said)):
        resolved(word)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("ppo:\n\tlr: 1", "line 2: not valid YAML.*a tab"),
        ("seed: 1\nseed: 2", "line 2.*duplicate key"),
        ("- seed", "'key: value' lines"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        (b"seed: 1 # \xe9", "UTF-8"),
        ("#" * 200_000, "too large"),
        (ALIASES, "aliases in .* stand for over 100,000 values"),
        (
            ALIASES.replace("[", "{<<: [").replace("]", "]}").replace("{<<: [1]}", "{x: 1}"),
            "aliases",
        ),
        ("sweep: &a {parameters: *a}", "aliases"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused(content, said, tmp_path):
    with pytest.raises(UserError, match=said):
        load_settings(saved(tmp_path, content))


def test_paths_in_a_file_start_from_its_folder(tmp_path):
    (tmp_path / "game.py").touch()
    (tmp_path / "run").mkdir()
    settings = load_settings(saved(tmp_path, "command: [python, game.py, run, 1.5]"))
    assert settings.command == ("python", str(tmp_path / "game.py"), "run", "1.5")


@pytest.mark.parametrize("name", sorted(set(experiment_files()) - {"external"}))
def test_resolved_settings_read_back_unchanged(name, tmp_path):
    settings = resolved(experiment=name)
    assert resolved(experiment=saved(tmp_path, to_yaml(settings))) == settings


@given(st.sampled_from(_all_keys(Settings, "")), st.text("[]{}:,.-e01 a&*'~", max_size=8))
def test_any_value_is_taken_or_refused_politely(key, value):
    try:
        assert isinstance(load_settings(None, [f"{key}={value}"]), Settings)
    except UserError as error:
        assert key.partition(".")[0] in str(error)  # noqa: PT017


def test_the_docs_name_every_setting():
    page = (Path(__file__).parents[3] / "docs" / "settings.md").read_text()
    keys = _all_keys(Settings, "")
    leaves = [key for key in keys if not any(other.startswith(f"{key}.") for other in keys)]
    assert [key for key in leaves if f"`{key.removeprefix('curriculum.')}`" not in page] == []
