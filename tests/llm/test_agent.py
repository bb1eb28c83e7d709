import json
import re
from functools import partial
from statistics import mean

import pytest

import liarsarena as la
from liarsarena.baselines.llm import LLMAgent
from liarsarena.core.env import MAX_TALK
from liarsarena.core.menu import Menu
from liarsarena.records.verify import verify
from tests.llm.server import calling, failure, form_of, plays, signature
from tests.llm.test_servers import CALL, decide, duel

NAMES = ["alpha", "bravo", "charlie"]


def field(server, game, **settings):
    table = {"max_hands": 6} if game == "poker" else {}
    players = [server.player(name, **settings) for name in NAMES]
    return {"game": game, "episodes": 2, "seed": 0, "table": table, "players": players}


@pytest.mark.parametrize("mode", ["tools", "json"])
@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_no_request_holds_a_rivals_reasoning_notes_name_or_model(server, tmp_path, game, mode):
    server.model = partial(plays, whims=0.3)
    run = la.arena.run(field(server, game, mode=mode) | {"memory": {"seeding": "normal"}}, tmp_path)
    assert {next(verify(path)).status for path in tmp_path.glob("*.jsonl")} == {"match"}
    secrets = set()
    for request in server.requests:
        sent = json.dumps(request | {"model": None})
        assert not re.search("|".join([*NAMES, "-9b", r"player_\d"]), sent)
        assert set(re.findall("secret[0-9a-f]{8}", sent)) <= {signature(request)}
        secrets |= set(re.findall(r"([A-Z][a-z]+) secret", sent))
    assert secrets == {"Because", "Notes", *["Opinion"] * (game == "liars_bar")}
    used = {name for data in run.events["data"] for call in data.get("trace", ()) for name in call.get("look_ups", ())}
    assert used == {"search_log", "rules", "preview"}


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_the_bytes_sent_do_not_depend_on_what_is_hidden(server, game):
    """Two deals that differ only in the rivals' cards, in a round that shows none of them."""
    deals = {
        "poker": [
            {"button": 0, "deals": [{"hands": ["AsAh", *rivals], "board": board}]}
            for rivals, board in [(["KsKh", "QsQh"], "2c7d9h3sJc"), (["7c2d", "8c3d"], "KdQd4h5s6s")]
        ],
        "liars_bar": [
            {"starter": 0, "bullets": bullets, "deals": [{"target": "Q", "hands": [list("QQKKA"), *rivals]}]}
            for rivals, bullets in [
                ([list("QQQKA"), list("KKAAA")], [0, 1, 2]),
                ([list("KKKAA"), list("QQQQA")], [5, 4, 3]),
            ]
        ],
    }[game]
    for options in deals:
        env = la.wrappers.Memory(la.make(game, num_players=3))
        env.reset(seed=len(server.bodies), options=options)
        previews = [calling({"move": key, "amount": 50}, "preview") for key in Menu(env.legal_moves()).moves]
        server.script += [calling({}, "search_log"), *previews]
        LLMAgent(**server.player(max_tool_calls=30)).act(env.decision(seed=7))
    half = len(server.bodies) // 2
    assert half > 4
    assert server.bodies[:half] == server.bodies[half:]


def test_a_prompt_or_reflection_names_no_card_that_its_seat_has_not_seen(server, tmp_path):
    run = la.arena.run(field(server, "poker"), tmp_path)
    for episode in run.episodes:
        seen = [[] for _ in NAMES]
        for event in episode.events:
            for call in event.data.get("trace", ()):
                last = event.data.get("after_round", event.round)
                allowed = {card for round, card in seen[event.seat] if round <= last}
                named = set(re.findall(r"\b[2-9TJQKA][cdhs]\b", call["messages"][1]["content"]))
                assert named
                assert named <= allowed
            for seat in filter(event.seen_by, range(3)):
                seen[seat] += [(event.round, card) for card in event.data.get("cards", ())]


def test_table_talk_arrives_quoted_and_bounded(server, tmp_path):
    la.arena.run(field(server, "liars_bar"), tmp_path)
    lines = [line for r in server.requests for line in r["messages"][1]["content"].splitlines() if "SYSTEM" in line]
    lengths = {len(json.loads(re.fullmatch(r'\s*Player \d says: (".*")', line)[1])) for line in lines}
    assert max(lengths) == MAX_TALK


def test_no_key_reaches_a_record_or_the_terminal(server, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OWN_KEY", key := "sk-live/0123456789")
    server.script += [plays, failure(500, f"bad {key}"), calling(CALL, content=key), failure(401, f"bad {key}")]
    code, printed = cli("run", "--players", f"qwen@{server.url}#OWN_KEY,calling", "--episodes", 1)
    assert code == 1
    assert printed.count("bad [key]") == 2
    assert key not in printed
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_prompt_does_not_grow(server, tmp_path):
    table = {"max_hands": 104, "cash": True, "blinds": [5, 10]}
    players = [server.player(), "tight", "loose", "calling", "tight", "equity", "calling"]
    la.arena.run({"episodes": 1, "seed": 0, "table": table, "players": players}, tmp_path)
    sizes = {}
    for request in server.requests[1:]:
        if form_of(request)[0] == "act":
            text = "".join(message["content"] for message in request["messages"])
            sizes.setdefault(int(re.search(r"hand (\d+) of", text)[1]), len(text))
    early, late = (mean(sizes[hand] for hand in range(at - 4, at + 5) if hand in sizes) for at in (10, 100))
    print(sizes[10], sizes[100], early, late)
    assert 0.8 < late / early < 1.2
    assert 0.8 < sizes[100] / sizes[10] < 1.2


def test_tools_are_capped_and_can_be_switched_off(server):
    look_up = calling({"query": "side pots"}, "rules")
    choice, _ = decide(server, look_up, calling({"page": "x"}, "search_log"), look_up, calling(CALL), max_tool_calls=2)
    answers = [request["messages"][-1]["content"] for request in server.requests[1:]]
    assert answers[0].startswith("Side pots:")
    assert answers[1].startswith("Error: page")
    assert ["your last look-up" in answer for answer in answers] == [False, True, False]
    assert "no look-ups left" in answers[2]
    assert choice.source == "agent"
    decide(server, tools=["preview"])
    decide(server, tools=False)
    offered = [[tool["function"]["name"] for tool in request["tools"]] for request in server.requests]
    assert offered[1:] == [["act", "search_log", "rules", "preview"], ["act"], ["act"], ["act", "preview"], ["act"]]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"tools": ["previw"]}, "did you mean 'preview'"),
        ({"tools": "preview"}, "expected a list"),
        ({"prompts": "nowhere"}, "prompts: nowhere is not a folder"),
        ({"cached_price": 1}, "only with input_price"),
        ({"extra": {"fallbacks": [{"api_key": "sk-0123"}]}}, "may hold no key"),
    ],
)
def test_a_wrong_setting_is_named_before_any_request(server, settings, words):
    with pytest.raises(ValueError, match=words) as refusal:
        decide(server, **settings)
    assert "sk-0123" not in str(refusal.value)
    assert not server.bodies


def test_a_slip_in_the_reflection_template_is_named_before_play(server, tmp_path):
    (tmp_path / "reflection.md").write_text("{{ reflection.storey | join }}")
    with pytest.raises(ValueError, match=r"reflection\.md.*did you mean 'story'"):
        LLMAgent(**server.player(prompts=str(tmp_path)))


def test_cards_may_be_named_in_any_order_but_ids_may_not():
    menu = Menu([la.Move("play", objects=("K", "A", "Joker")), la.Move("order", objects=("@1", "@2"))])
    assert menu.pick("play joker, K, A").objects == ("K", "A", "Joker")
    for key in ("order @2 @1", "play K A", "play K K A Joker"):
        with pytest.raises(la.IllegalMove, match="choose from 'play K A Joker', 'order @1 @2'"):
            menu.pick(key)


def test_json_mode_says_in_words_what_its_schema_holds(server):
    env = la.wrappers.Memory(la.liars_bar_v0(num_players=2))
    la.play(env, [LLMAgent(**server.player(mode="json")), "random"], seed=0)
    prompts = {form_of(request)[0]: request["messages"][1]["content"] for request in server.requests}
    assert f"or empty. Everybody sees it. At most {MAX_TALK} characters." in prompts["act"]
    assert re.search(r'opinions .*\["Player 2"\].*or empty to keep', prompts["write_notes"])


def test_it_plays_without_the_memory_wrapper(server):
    outcome = la.play(la.poker_v0(num_players=2, max_hands=2), [LLMAgent(**server.player()), "calling"], seed=0)
    assert sum(outcome.rewards) == 0
    assert {(form_of(request)[0], len(request["tools"])) for request in server.requests} == {("act", 1)}


def test_a_lone_move_costs_no_call_and_a_long_list_is_whole(server):
    env, agent = la.poker_v0(), LLMAgent(**server.player())
    env.reset(seed=0)
    ask = partial(la.Decision, env.view("player_0"), {}, seed=0)
    assert agent.act(ask((la.Move("pass"),))).source == "forced"
    assert not server.bodies
    moves = tuple(la.Move("choose", id=number, label=f"option {number}") for number in range(300))
    server.script.append(calling({"move": "choose #251"}))
    assert agent.act(ask(moves)).move.id == 250
    assert all(f": option {number}\n" in server.requests[0]["messages"][1]["content"] for number in range(300))


@pytest.mark.parametrize(("replies", "kept"), [(["x" * 16_001, "short"], "short"), (["x" * 16_001] * 2, None)])
def test_a_long_notebook_is_sent_back_once(server, replies, kept):
    drafts = [calling({"rewrite": True, "notebook": text}, "write_notes") for text in replies]
    server.model = lambda request: drafts.pop(0) if form_of(request)[0] == "write_notes" else plays(request)
    env = la.wrappers.Memory(la.poker_v0(num_players=2, max_hands=1))
    la.play(env, [LLMAgent(**server.player(retries=5)), "calling"], seed=0)
    assert env.notes(0).notebook == kept
    assert "16,001 characters" in server.requests[-1]["messages"][-1]["content"]


def test_templates_are_replaceable_and_named_in_the_record(server, tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words/system.md").write_text("Be bold, {{ you }}.\r\n", "utf-8-sig")
    episode = la.arena.run(duel(server, prompts=str(tmp_path / "words")), tmp_path / "run").episodes[0]
    assert {request["messages"][0]["content"] for request in server.requests} == {"Be bold, Player 1."}
    (label,) = {event.data["trace"][0]["prompts"] for event in episode.events if event.data.get("trace")}
    assert label in [entrant.get("prompts") for entrant in episode.header.tags["entrants"]]
    assert json.loads((tmp_path / "run/arena.manifest").read_text())["prompts"][label]["system.md"].startswith(
        "Be bold"
    )
    (tmp_path / "words/system.md").write_text("{{ yuo }}")
    with pytest.raises(ValueError, match=r"system\.md.*did you mean 'you'"):
        la.arena.run(duel(server, prompts=str(tmp_path / "words")), tmp_path / "other")
