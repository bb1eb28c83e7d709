"""What real servers are reported to do, each through the real client."""

import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import liarsarena as la
from liarsarena.analysis.usage import usage_table
from liarsarena.baselines.llm import LLMAgent
from liarsarena.llm.client import Model
from liarsarena.llm.errors import BudgetSpent, Outage, Refused
from liarsarena.llm.ledger import Ledger
from liarsarena.llm.settings import ModelSettings
from tests.llm.server import BLANKS, DROP, Server, calling, completion, failure, plays

CALL = {"reasoning": "Cheap.", "move": "call", "amount": None}
PROSE = completion({"content": "I won't [Fold] here, I raise 100."})
AS_TEXT = completion({"content": '<tool_call>{"name": "act", "arguments": {"move": "call"}}</tool_call>'})


def decide(server, *script, **settings):
    """The first decision of a heads-up hand, with 5 to call, and the move that the game makes of it."""
    env = la.wrappers.Memory(la.poker_v0(num_players=2))
    env.reset(seed=0)
    server.script += script
    choice = LLMAgent(**server.player(**settings)).act(env.decision())
    return choice, env.resolve(choice)


def duel(server, **settings):
    return {"episodes": 1, "seed": 0, "table": {"max_hands": 2}, "players": [server.player(**settings), "calling"]}


@pytest.mark.parametrize("reply", [PROSE, AS_TEXT])
def test_text_is_never_a_move(server, reply):
    choice, move = decide(server, reply, reply, reply)
    assert (choice.source, move.name, len(server.requests)) == ("default", "fold", 3)
    assert "you called no tool" in server.requests[1]["messages"][-1]["content"]
    choice, move = decide(server, reply, calling(CALL))
    assert (choice.source, move.name, choice.reasoning) == ("agent", "call", "Cheap.")


def test_the_trial_names_a_missing_parser_and_the_json_mode(server, tmp_path):
    server.script += [AS_TEXT] * 3
    with pytest.raises(Refused, match=r'alpha: .*no tool-call parser.*mode = "json"'):
        la.arena.run(duel(server), tmp_path)
    assert not list(tmp_path.glob("*.jsonl"))
    server.script += [AS_TEXT] * 3
    with pytest.raises(Refused, match="no tool-call parser"):
        la.arena.run(duel(server), tmp_path)
    assert not server.script
    assert set(la.arena.run(duel(server, mode="json"), tmp_path).decisions["source"]) == {"agent"}


def test_a_model_that_only_talks_is_warned_of_and_marked(server, tmp_path, caplog):
    server.model = PROSE
    run = la.arena.run(duel(server), tmp_path)
    assert "failed its trial decision" in caplog.text
    assert usage_table(run.episodes)["default_rate"].to_dict() == {"alpha": 1, "calling": 0}
    assert set(run.decisions.query("player == 'alpha'")["move"]) <= {"check", "fold"}


def test_a_refused_tool_choice_is_dropped_for_good(server, tmp_path):
    server.model = lambda r: failure(400, "does not support this tool_choice") if "tool_choice" in r else plays(r)
    assert set(la.arena.run(duel(server), tmp_path).decisions["source"]) == {"agent"}
    assert [request.get("tool_choice") for request in server.requests[:2]] == ["required", None]
    assert sum("tool_choice" in request for request in server.requests) == 1


def test_a_routers_404_for_tool_choice_is_no_missing_model(server):
    refusal = failure(404, "No endpoints found that support the provided 'tool_choice' value.")
    assert decide(server, refusal, calling(CALL))[0].source == "agent"


def test_a_stray_400_does_not_drop_tool_choice_for_good(server):
    server.script += [plays, failure(400, "try again")]
    la.play(la.poker_v0(num_players=2, max_hands=4), [LLMAgent(**server.player()), "calling"], seed=0)
    assert ["tool_choice" in request for request in server.requests[:4]] == [True, True, False, True]


def test_a_redirect_is_named_and_not_followed(server):
    with pytest.raises(Refused, match=r"redirects.*check base_url"):
        decide(server, (308, b""))
    assert len(server.bodies) == 1


@pytest.mark.parametrize("mode", ["tools", "json"])
def test_a_reply_that_fills_the_context_leaves_room_for_the_retry(server, mode):
    server.model = lambda r: failure(400, "too long") if len(json.dumps(r)) > 20_000 else plays(r)
    babble = calling('{"reasoning": "' + "la" * 10_000, content="la" * 10_000, reasoning_content="hm" * 10_000)
    choice, _ = decide(server, completion(babble["choices"][0]["message"], "length"), mode=mode)
    assert choice.source == "agent"
    assert [message["role"] for message in server.requests[1]["messages"][2:]] == ["assistant", "user"]
    assert choice.trace[0]["reply"]["content"] == "la" * 10_000


def test_many_dearer_replies_at_once_pass_the_budget_by_less_than_one(server):
    """As when thirty tables write their first notes, at ten times the price of a move."""
    model = Model(
        ModelSettings(model="m", base_url=server.url, input_price=0, output_price=1000), "m", Ledger(None, 50)
    )
    server.script.append(PROSE | {"usage": {"prompt_tokens": 1, "completion_tokens": 1000}})
    server.model, server.delay = PROSE | {"usage": {"prompt_tokens": 1, "completion_tokens": 10_000}}, 0.1
    model.ask({"messages": []})
    with ThreadPoolExecutor(30) as pool:
        asked = [pool.submit(model.ask, {"messages": []}) for _ in range(30)]
    assert {type(request.exception()) for request in asked} == {type(None), BudgetSpent}
    assert model.ledger.spent in (41, 51)


def test_a_reply_that_timed_out_counts_against_the_budget(server):
    agent, env = LLMAgent(**server.player(timeout=1, input_price=1, output_price=0)), la.poker_v0()
    env.reset(seed=0)
    agent.client.ledger.budget = 0.0025
    server.script += [plays, BLANKS]
    agent.act(env.decision())
    with pytest.raises(BudgetSpent):
        agent.act(env.decision())
    assert len(server.bodies) == 2


def test_tools_that_are_off_stop_the_run_before_the_first_hand(server, tmp_path):
    server.model = failure(400, '"auto" tool choice requires --enable-auto-tool-choice to be set')
    with pytest.raises(Refused, match="requires --enable-auto-tool-choice"):
        la.arena.run(duel(server), tmp_path)
    assert not list(tmp_path.glob("*.jsonl"))


def test_only_what_the_user_set_is_sent(server):
    decide(server)
    decide(server, temperature=0, max_tokens=50, extra={"reasoning_effort": "low"})
    plain, tuned = server.requests
    assert set(plain) == {"model", "messages", "tools", "tool_choice"}
    assert (tuned["temperature"], tuned["max_tokens"], tuned["reasoning_effort"]) == (0, 50, "low")


def test_arguments_may_be_an_object(server):
    reply = completion({"tool_calls": [{"function": {"name": "act", "arguments": {"move": "raise", "amount": 137}}}]})
    assert decide(server, reply)[1] == la.Move("raise", 137)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (calling('{"move": "call"'), "not valid JSON"),
        (calling("[" * 100_000), "not valid JSON"),
        (calling("[1]"), "not a JSON object"),
        (calling({"move": "rase"}), "choose from 'fold', 'call', 'raise', 'all_in'"),
        (calling({"move": "check"}), "unknown move 'check'"),
        (calling({"move": ["call", "fold"]}), "unknown move"),
        (calling({"reasoning": "call"}), "'move' is missing"),
        (calling({"move": "call", "reasoning": 3}), "must be text"),
        (calling({"move": "raise", "amount": 1001}), "from 20 to 1000, not 1001"),
        (calling({"move": "raise", "amount": 20.5}), "from 20 to 1000"),
        (calling({"move": "raise", "amount": True}), "from 20 to 1000"),
        (calling({"move": "raise"}), "from 20 to 1000"),
        (calling(CALL, "poker_action"), "unknown tool"),
        (completion(calling(CALL)["choices"][0]["message"], "length"), "cut off"),
        (completion({"tool_calls": [None]}), "unknown tool"),
        (completion({}), "you called no tool"),
        (failure(400, "tool_use_failed"), "you called no tool"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_goes_back_with_the_reason(server, reply, reason):
    choice, move = decide(server, reply, calling(CALL))
    *_, returned, told = server.requests[1]["messages"]
    assert (choice.source, move.name) == ("agent", "call")
    assert reason in told["content"]
    assert reason in choice.trace[0]["rejected"]
    assert all(json.loads(call["function"]["arguments"]) is not None for call in returned.get("tool_calls", ()))


@pytest.mark.parametrize(
    "text",
    [
        '{"move": "call"}',
        '```json\n{"move": "call"}\n```',
        '<think>fold</think>{"move": "Call"}',
        'Or {"move": "fold"}?\n</think>\n{"move": "call"}',
        ' {"move": "call", "reasoning": "</think>"}',
    ],
)
def test_json_mode_reads_one_object(server, text):
    choice, move = decide(
        server, completion({"content": 'I pick {"move": "fold"}'}), completion({"content": text}), mode="json"
    )
    assert (move.name, len(choice.trace)) == ("call", 2)
    decide(server)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    del schema["properties"]["look_up"]
    assert schema == server.requests[2]["tools"][0]["function"]["parameters"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"error": {"message": "Provider returned error", "code": 502}}, "Provider returned error"),
        (failure(429, "slow down"), "slow down"),
        (failure(500, "oops"), "oops"),
        ((502, b"<html>Bad Gateway</html>"), "Bad Gateway"),
        (b"", "no reply in the answer"),
        (DROP, "the connection failed"),
        (lambda request: time.sleep(1.5), "no reply within"),
        (BLANKS, "no reply within"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_outage_is_waited_out_and_then_stops_play(server, fault, words, caplog):
    choice, move = decide(server, fault, calling(CALL), timeout=1, retries=0)
    assert (choice.source, move.name, len(choice.trace)) == ("agent", "call", 1)
    assert words in choice.trace[0]["outages"][0]
    assert words in caplog.text
    server.model = fault
    with pytest.raises(Outage, match=words):
        decide(server, timeout=1, patience=0.02)


def test_a_refused_connection_is_an_outage_until_the_server_is_up(server):
    with socket.socket() as held:  # Bound but not listening, so the port is ours and refuses.
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        with pytest.raises(Outage, match="the connection failed"):
            decide(server, base_url=f"http://127.0.0.1:{port}/v1", patience=0.02)
    with Server(port=port) as back:
        assert decide(back)[0].source == "agent"


def test_only_a_shot_clock_turns_silence_into_a_default(server):
    over = threading.Event()
    choice, move = decide(server, lambda request: over.wait(60), shot_clock=0.2)
    over.set()
    assert (choice.source, move.name) == ("default", "fold")
    assert "shot clock" in choice.trace[-1]["rejected"]


def test_cost_follows_the_prices_and_is_unknown_without_usage(server, tmp_path):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    prices = {"input_price": 2, "output_price": 10, "cached_price": 0.5}
    call = decide(server, calling(CALL) | {"usage": usage}, **prices)[0].trace[0]
    assert call["cost"] == pytest.approx((600 * 2 + 400 * 0.5 + 100 * 10) / 1e6)
    assert decide(server)[0].trace[0]["cost"] is None
    uncounted = calling(CALL) | {"usage": {"prompt_tokens": 0, "completion_tokens": 0}}
    assert decide(server, uncounted, **prices)[0].trace[0]["cost"] is None
    server.model = lambda request: {"choices": plays(request)["choices"]}
    row = usage_table(la.arena.run(duel(server, **prices), tmp_path / "free").episodes).loc["alpha"]
    assert row[["cost", "input_tokens"]].isna().all()
    assert row["calls"] > 0
    with pytest.raises(la.arena.Stopped, match="the budget cannot be kept"):
        la.arena.run(duel(server, **prices) | {"budget": 1}, tmp_path / "bounded")


def test_the_assistant_message_goes_back_whole(server):
    reply = calling({"query": "raise"}, "rules", reasoning_content="Hmm.", reasoning_details=[{"data": "opaque"}])
    message = reply["choices"][0]["message"]
    message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "abc"}}
    decide(server, reply)
    assert server.requests[1]["messages"][2] == message


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_thinking_is_recorded(server, field):
    assert decide(server, calling(CALL, **{field: "Let me see."}))[0].trace[0]["thinking"] == "Let me see."


def test_half_a_character_does_not_break_the_record(server, tmp_path):
    server.model = lambda request: calling('{"move": "call", "reasoning": "\\ud83d"}', content="\ud83d")
    assert "?" in set(la.arena.run(duel(server), tmp_path).decisions["reasoning"])


@pytest.mark.parametrize(("status", "setting"), [(401, "api_key_env"), (404, "model")])
def test_a_wrong_key_or_model_stops_at_once(server, tmp_path, status, setting):
    server.model = failure(status, "no")
    with pytest.raises(Refused, match=f"alpha: .*{status}.*check {setting}"):
        la.arena.run(duel(server), tmp_path)
    assert len(server.requests) == 1


def test_a_key_goes_only_where_it_is_named(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-openai\nauthorization: Bearer for-openai")
    monkeypatch.setenv("OWN_KEY", "for-this-server\n")
    decide(server)
    decide(server, api_key_env="OWN_KEY")
    assert not any("for-openai" in str(headers) for headers in server.headers)
    assert server.headers[1].get_all("Authorization") == ["Bearer for-this-server"]
