"""Records and stores as version 1 wrote them. Never change these files: a later version gets a folder of its own."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import liarsarena as la
from liarsarena.records.verify import verify
from liarsarena.wrappers import Lifetime

ROOT = Path(__file__).parents[2]
MODEL = "Zoë 玩家"

pytestmark = pytest.mark.parametrize("game", ["poker", "liars_bar", "magic"])


@pytest.fixture
def folder(game):
    return Path(__file__).with_name("version_1") / game


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_every_field_of_every_line_is_read(folder):
    episodes = la.load(folder).episodes
    assert len(episodes) == 2
    for episode in episodes:
        header, *events, last = lines(Path(episode.origin))
        assert episode.header.model_dump(mode="json").items() >= header.items()
        assert json.loads(json.dumps([event._asdict() for event in episode.events])) == [
            {"visible_to": None} | event for event in events
        ]
        outcome = episode.outcome
        assert [list(outcome.rewards), list(outcome.places), outcome.truncated] == list(last["result"].values())


def test_it_reruns(game, folder):
    if game == "magic" and not find_spec("phase"):
        pytest.skip("install the extra `magic`")
    assert [verdict.status for path in folder.glob("*.jsonl") for verdict in verify(path)] == ["match"] * 2


def test_it_is_told_counted_and_reported(folder, tmp_path):
    run, events = la.load(folder), lines(folder / "episode-000000.jsonl")[1:-1]
    calls = [call for event in events for call in event["data"].get("trace", ())]
    reasons = [event["data"].get("reasoning") for event in events if event["kind"] == "decision"]
    assert any(reasons)
    assert all(reason in run.replay(0, MODEL) for reason in filter(None, reasons))
    assert run.leaderboard().loc[MODEL, "input_tokens"] == sum(call["input_tokens"] for call in calls)
    assert set(run.memory["layer"]) == {1, 2, 3}
    assert MODEL in run.report(tmp_path).read_text("utf-8")


def test_its_store_gives_the_notes_back(folder, tmp_path):
    stored, lifetime = json.loads((folder / "lifetime.store").read_bytes()), Lifetime.load(folder)
    notes, expected = lifetime.seed(MODEL, "past"), stored["players"][MODEL]["consolidated"]
    assert (notes.notebook, notes.opinions) == (expected["notebook"], expected.get("opinions", {}))
    lifetime.save(tmp_path / "saved")
    assert json.loads((tmp_path / "saved").read_bytes()) == stored
    (tmp_path / "later").write_text(json.dumps(stored | {"version": 99, "dreams": []}))
    with pytest.raises(ValueError, match="version 99 needs a newer liarsarena"):
        Lifetime.load(tmp_path / "later")


def test_the_manual_names_all_that_it_holds(game, folder):
    pages = [ROOT / f"docs/{name}.md" for name in ("records", "agents", game.replace("_", "-"))]
    named = {word for page in pages for word in re.findall(r"`(\w+)`", page.read_text("utf-8"))}
    for path in folder.glob("*.jsonl"):
        header, *events, _ = lines(path)
        calls = [call for event in events for call in event["data"].get("trace", ())]
        assert {*header, *(name for call in calls for name in call)} <= named
        assert {name for event in events for name in (event["kind"], *event["data"])} <= named
