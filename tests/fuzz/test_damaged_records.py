"""Whatever has happened to a record, it is refused by name or it can be used, and `verify` is not fooled."""

import json
import random

import pytest
import rtoml

import liarsarena as la
from liarsarena.analysis.exports import export
from tests.fuzz.damage import damaged, garbled, use
from tests.llm.server import Server
from tests.support import SLOW, scaled

TABLES = {"poker": {"max_hands": 2, "stacks": [40, 90, 200], "ante": 1}, "liars_bar": {"max_rounds": 2}}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A short game of each kind, with a model and its memory."""
    with Server() as server:
        players = [server.player(), {"agent": "random"}, {"agent": "random"}]
        configs = {game: {"game": game, "episodes": 1, "seed": 1, "players": players} for game in TABLES}
        return {
            game: la.arena.run(config | {"table": TABLES[game]}, tmp_path_factory.mktemp(game))
            for game, config in configs.items()
        }


def trials(path, document, write, count):
    """Yield each damaged document with its verdicts and its run. The seed is in the name of the file."""
    for seed in range(count):
        rng, file = random.Random(seed), path.with_stem(f"{path.stem}-{seed}")
        changed = damaged(document, rng) if seed % 8 else None
        file.write_bytes(garbled(write(document).encode(), rng) if changed is None else write(changed).encode())
        yield changed, *use(file, rng, thorough=SLOW or seed % 15 == 1)
        file.unlink()


def as_lines(lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def own_lines(run):
    """With the prompts cut down, or most of the damage would fall on them."""
    with open(run.episodes[0].origin, encoding="utf-8") as file:  # noqa: PTH123
        lines = [json.loads(line) for line in file]
    for call in (call for line in lines for call in line.get("data", {}).get("trace", ())):
        call.update(messages=[{"role": "user", "content": "Play."}], tools=[])
    return lines


@pytest.mark.parametrize("game", TABLES)
def test_our_own_records(runs, game, tmp_path):
    clean, outcomes = runs[game].episodes[0].outcome, set()
    for _, verdicts, run in trials(tmp_path / "episode.jsonl", own_lines(runs[game]), as_lines, scaled(90, 1500)):
        outcomes.add((verdicts[0].status, bool(run)))
        if verdicts[0].status == "match":
            assert run.episodes[0].outcome == clean
    assert outcomes >= {("match", True), ("failed", False)}


@pytest.mark.parametrize("game", TABLES)
def test_a_lost_or_doubled_move_is_refused_at_load(runs, game, tmp_path):
    lines = own_lines(runs[game])
    for at, line in enumerate(lines):
        if line.get("kind") in ("decision", "call", "fold", "blind", "win", "hole_cards", "guns", "play", "reveal"):
            for copies in (0, 2):
                (tmp_path / "episode.jsonl").write_text(as_lines([*lines[:at], *[line] * copies, *lines[at + 1 :]]))
                with pytest.raises(ValueError, match=r"episode\.jsonl: .*(out of place|do not add up)"):
                    la.load(tmp_path)


def test_hand_histories(runs, tmp_path):
    export(runs["poker"], tmp_path / "clean.phhs", "phh")
    hands, loaded = rtoml.load(tmp_path / "clean.phhs"), 0
    for name, hand in hands.items():
        # Each word of an action can be damaged on its own.
        hand["actions"] = [[int(word) if word.isdigit() else word for word in line.split()] for line in hand["actions"]]
        for _, _, run in trials(tmp_path / f"hand{name}.phh", hand, as_phh, scaled(45, 1000)):
            if run:
                loaded += 1
                assert sum(run.episodes[0].outcome.rewards) == pytest.approx(0, abs=1e-3)
    assert loaded


def as_phh(hand):
    if isinstance(actions := hand.get("actions"), list):
        hand = hand | {"actions": [" ".join(map(str, one)) if isinstance(one, list) else one for one in actions]}
    return "".join(f"{name} = {as_toml(value)}\n" for name, value in hand.items())


def as_toml(value):
    return json.dumps(value).replace("NaN", "nan").replace("Infinity", "inf").replace('": ', '" = ')


def test_liars_bar_llm_games(runs, tmp_path):
    export(runs["liars_bar"], tmp_path / "clean.json", "liars-bar-llm")
    game, statuses = json.loads((tmp_path / "clean.json").read_bytes()), set()
    for _, verdicts, run in trials(tmp_path / "game.json", game, json.dumps, scaled(60, 1500)):
        statuses.add((verdicts[0].status, bool(run)))
    assert statuses >= {("explained", True), ("failed", True), ("failed", False)}
