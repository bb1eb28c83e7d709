"""Every example in the manual runs, page by page, against a model on loopback."""

import gzip
import io
import re
import shlex
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

import liarsarena as la
from liarsarena.core import registry
from tests.analysis.traits import judging
from tests.llm.server import form_of, plays
from tests.magic.test_deck_lists import ATOMIC, EXPORTS, RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXTRAS = {"magic.md": "phase", "training.md": "torch"}
SHORTER = {"run": ["--episodes", "2"], "train": ["--decisions", "1"]}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", prose, re.M)}


@pytest.fixture
def served(server, tmp_path, monkeypatch):
    """Makes the files that the manual supposes, and gives a function that points its text at our server."""

    def served(text):
        return text.replace("http://127.0.0.1:8000/v1", server.url)

    server.model = lambda request: (plays if form_of(request)[0] in ("act", "write_notes") else judging)(request)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QWEN_KEY", "a key")
    monkeypatch.setattr(registry, "_games", registry._games.copy())
    monkeypatch.setattr("liarsarena.envs.magic.cards.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr("liarsarena.envs.magic.fetch.CARDS_URL", "AtomicCards.json.gz")
    monkeypatch.setattr("liarsarena.envs.magic.fetch.RULES_URL", "rules.txt")
    arena = next(text for language, text in blocks(ROOT / "docs/tournaments.md") if language == "toml")
    Path("coaching").mkdir()
    Path("AtomicCards.json.gz").write_bytes(gzip.compress(ATOMIC))
    for name, text in {
        "arena.toml": served(arena).replace("max_hands = 20", "max_hands = 2").replace("episodes = 50", "episodes = 2"),
        "coaching/system.md": "Play tight.",
        "rules.txt": RULES,
        "burn.txt": EXPORTS["mtgo"],
        "control.dek": EXPORTS["mtgo dek"],
    }.items():
        Path(name).write_text(text, "utf-8")
    return served


@each_page
def test_its_examples_run(page, served, cli, monkeypatch):
    if page.name in EXTRAS and not find_spec(EXTRAS[page.name]):
        pytest.skip(f"needs {EXTRAS[page.name]}")
    names = {"__name__": "example"}
    for language, text in blocks(page):
        if language == "python":
            exec(served(text), names)
        elif language == "sh":
            for line in served(text).splitlines():
                monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
                run_line(shlex.split(re.sub(r"\s+# .*", "", line)), cli)
        elif language == "toml":
            run_settings(tomllib.loads(served(text)))
        else:
            assert (page.name, language) == ("reports.md", "js")  # tests/report draws it in a browser.


def run_line(words, cli):
    if words[0] == "make":
        assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text()
    elif words[0] == "pip":
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert set(re.findall(r"\w+", words[2])) <= set(extras)
    else:
        code, printed = cli(*words[1:], *SHORTER.get(words[1], ()))
        assert (words[0], code) == ("liarsarena", 0) or (words[1] == "play" and "resume" in printed), printed


def run_settings(settings):
    """Part of a configuration is added to arena.toml. Whole ones are run by the command beside them."""
    if settings.keys() & {"game", "project"}:
        return
    arena = tomllib.loads(Path("arena.toml").read_text())
    arena["players"][0]["family"] = "qwen"
    for judge in settings.get("judges", ()):
        judge |= {"input_price": 1, "output_price": 1}
    la.arena.run(arena | {"seed": 2}, "runs/first")
    assert not la.arena.run(arena | settings, f"runs/with-{min(settings)}").unfinished


@each_page
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_games_pages_have_the_same_headings():
    pages = [ROOT / f"docs/{game.replace('_', '-')}.md" for game in la.games()]
    poker, *others = (re.findall(r"^## (.*)", page.read_text("utf-8"), re.M) for page in pages)
    assert all([title for title in headings if title in poker] == poker for headings in others)
