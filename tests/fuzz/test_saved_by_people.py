"""Each kind of file, as editors and shells save it, gives the clean file's result or names the cause."""

import json
import re
from pathlib import Path

import pytest

import liarsarena as la
from liarsarena.analysis.exports import export
from liarsarena.arena.config import parse_config
from liarsarena.llm.prompts import Prompts
from liarsarena.wrappers.lifetime import Lifetime
from tests.records.test_phh import HAND

NAME = "Zoë 王"
SAME = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\t\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
REFUSED = {
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "Chinese Windows": lambda text: text.encode("gbk", errors="replace"),
}


def played(path):
    (episode,) = la.load(path).episodes
    assert NAME in episode.header.players
    return episode.header, episode.events, episode.outcome, episode.faults


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """By name: the text, and what reads it."""
    folder = tmp_path_factory.mktemp("clean")
    players = [{"name": NAME, "agent": "random"}, "random"]
    run = la.arena.run({"game": "liars_bar", "episodes": 1, "seed": 0, "players": players}, folder / "run")
    export(run, folder / "game.json", "liars-bar-llm")
    store = {"format": "liarsarena-lifetime", "players": {NAME: {"consolidated": {"notebook": "慢打"}}}}
    return {
        "episode.jsonl": (Path(run.episodes[0].origin).read_text("utf-8"), played),
        "game.json": ((folder / "game.json").read_text("utf-8"), played),
        "hand.phh": (HAND.replace("Ann", NAME), played),
        "arena.toml": (f'players = [\n{{name = "{NAME}", agent = "tight"}},\n"loose"]\n', parse_config),
        "notes.txt": (f"{NAME} bluffs.\nCall her.\n", Lifetime.load),
        "lifetime.store": (json.dumps(store, indent=1, ensure_ascii=False), Lifetime.load),
        "system.md": (f"{NAME}:\n{{{{ you }}}}\n", lambda path: Prompts(path.parent).sources["system.md"].strip()),
    }


def saved(folder, name, content):
    folder.mkdir(parents=True)
    (folder / name).write_bytes(content)
    return folder / name


KINDS = ["episode.jsonl", "game.json", "hand.phh", "arena.toml", "notes.txt", "lifetime.store", "system.md"]


@pytest.mark.parametrize("name", KINDS)
def test_it_reads_the_same_or_asks_for_utf_8(files, name, tmp_path):
    text, read = files[name]
    clean = read(saved(tmp_path / "clean", name, text.encode()))
    for how, save in SAME.items():
        assert read(saved(tmp_path / "Mes données 牌" / how, name.upper(), save(text))) == clean, how
    for how, save in REFUSED.items():
        with pytest.raises(ValueError, match=f"{re.escape(name)}.* save it as UTF-8"):
            read(saved(tmp_path / how, name, save(text)))


@pytest.mark.parametrize("name", KINDS)
def test_past_its_limit_a_file_is_refused(files, name, tmp_path, monkeypatch):
    monkeypatch.setattr("liarsarena.wrappers.lifetime.MAX_STORE_MIB", 1)
    text, read = files[name]
    with (path := saved(tmp_path / "large", name, text.encode())).open("ab") as file:
        file.truncate(2**30 + 1)  # Sparse, so it takes no room.
    with pytest.raises(ValueError, match="larger than the limit"):
        read(path)


@pytest.mark.parametrize(("name", "field"), [("hand.phh", r"^\w+(?= =)"), ("game.json", r'"[a-z]+(_\w+)?":(?! "还)')])
def test_other_peoples_fields_in_capitals(files, name, field, tmp_path):
    text = files[name][0].replace('"random"', '"Random"')
    clean = played(saved(tmp_path / "clean", name, text.encode()))
    shouted = re.sub(field, lambda match: match[0].upper(), text, flags=re.M)
    assert played(saved(tmp_path / "capitals", name, shouted.encode()))[1:] == clean[1:]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("arena.toml", "Episodes = 3", "did you mean 'episodes'"),
        ("arena.toml", '[memory]\npast = "C:\\Users\\zoe"', "Windows path in single quotes"),
        ("arena.toml", '[memory]\npast = "D:\\games"', "Windows path in single quotes"),
        ("arena.toml", "seed = " + "[" * 50_000, "not valid TOML"),
        ("hand.phh", "a." * 50_000 + "a = 1", "not valid TOML"),
        ("arena.toml", '[table]\ngame = "poker"', "table: unknown setting 'game'"),
        ("hand.phh", HAND.replace('"p1 cc",', '"p1 cc",' * 10_000), "at most 10000 items"),
        ("hand.phh", HAND.replace("AsAh", "?" * 1000), "at most 200 characters"),
        ("hand.phh", HAND + "Min_Bet = 4", "given twice"),
        ("hand.phh", HAND + 'planned = "yes"', "tags.planned"),
        ("lifetime.store", '{"format": "liarsarena-lifetime", "Players": {}}', "Players"),
        ("lifetime.store", '{"format": "liarsarena-lifetime", "players": {"a": {"latest": {"note": ""}}}}', "note"),
        ("lifetime.store", '{"format": "liarsarena-lifetime", "aliases": {"a": "P", "b": "P"}}', "same alias"),
        ("lifetime.store", json.dumps({"format": "liarsarena-lifetime", "briefing": "x" * 16_001}), "at most 16,000"),
        ("system.md", "Hello.\n{% if %}", "system.md, line 2"),
        ("system.md", "{{" + "(" * 5000, "system.md"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(files, tmp_path, name, text, message):
    with pytest.raises(ValueError, match=message):
        files[name][1](saved(tmp_path / "own", name, text.encode()))


def test_half_known_cards_are_unknown(tmp_path):
    text = HAND.replace("QsQh", "Q??h").replace('"d db Jc",', '"d db Jc", "p3 sm",')
    (episode,) = la.load(saved(tmp_path / "own", "hand.phh", text.encode())).episodes
    assert [event.data["cards"] for event in episode.events if event.kind == "hole_cards"].count(["??", "??"]) == 1


def test_an_editors_copies_are_not_counted(tmp_path, monkeypatch):
    saved(tmp_path / ".runs/.ipynb_checkpoints", "hand-checkpoint.phh", HAND.encode())
    monkeypatch.chdir(tmp_path / ".runs")
    Path("~hand.phh").write_text(HAND)
    assert len(la.load(tmp_path / ".runs").episodes) == len(la.load("~hand.phh").episodes) == 1


def test_a_template_that_notepad_named_is_not_passed_over(tmp_path):
    for name in ("decision.md", "system.md.txt"):
        (tmp_path / name).write_text("Play.")
    with pytest.raises(ValueError, match=r"did you mean 'system\.md'"):
        Prompts(tmp_path)
