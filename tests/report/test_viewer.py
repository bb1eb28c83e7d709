"""Stepping through a report in a browser."""

import pytest
from playwright.sync_api import expect

import liarsarena as la
from liarsarena.baselines.llm import LLMAgent
from tests.llm.server import calling, completion, plays, signature
from tests.support import scaled

MARKUP = '</script><img src=x onerror="console.log(1)"><b>&amp;{{7*7}}'


class Writer:
    def __init__(self, name, notes, reasoning="Why not."):
        self.name, self.notes, self.reasoning = name, iter(notes), reasoning

    def act(self, decision):
        return la.Choice(decision.legal_moves[-1 if decision.game.has_talk else 0], self.reasoning, self.reasoning)

    def reflect(self, reflection):
        return next(self.notes, None)


def test_keys_move_through_steps_rounds_episodes_and_seats(show, record):
    report = show(record(la.poker_v0(num_players=2, max_hands=3), ["calling", "calling"], episodes=2))
    page, position = report.page, report.page.locator("#replay-position")
    expect(position).to_contain_text("1 / ")
    report.press("ArrowRight", "ArrowRight", "ArrowLeft")
    assert report.text("#replay-log .now").endswith("calls 5.")
    report.press("ArrowDown", "ArrowDown")
    assert report.text("#replay-log .now").startswith("Hand 3:")
    report.press("ArrowUp")
    assert report.text("#replay-log .now").startswith("Hand 2:")
    report.press("ArrowRight", "s")
    assert (page.input_value("#replay-seat"), page.locator(".seat .face-down").count()) == ("0", 2)
    assert report.text("#replay-log .now").endswith("calls 5.")
    report.press("]")
    expect(page.locator("#replay-episode")).to_have_value("1")
    assert page.input_value("#replay-seat") == "0"
    report.press("a", "End")
    assert report.text(".ending").startswith("Result")
    report.press("Home", "ArrowLeft", "ArrowUp")
    assert position.inner_text().startswith("1 / ") and not page.locator(".face-down").count()


def test_keys_scroll_the_page_until_the_table_is_in_view(show, record):
    report = show(record(la.poker_v0(num_players=2, max_hands=2), ["tight", "loose"], episodes=2))
    report.page.keyboard.press("ArrowDown")
    assert report.text("#replay-position").startswith("1 / ")


def test_a_link_opens_at_its_step(show, record):
    run = record(la.liars_bar_v0(), ["random"] * 4, episodes=2)
    first = show(run, "#episode=1&seat=2&step=1")
    first.press(*["ArrowRight"] * 7)
    second = show(run, first.page.get_attribute("#replay-link", "href").partition(".html")[2])
    assert second.text("#replay-position").startswith("8 / ")
    assert second.text(".viewer") == first.text(".viewer")
    assert show(run, "#episode=99&seat=x").text("#replay-position").startswith("1 / ")


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_a_seat_is_shown_nothing_of_anothers_mind(show, record, server, game):
    server.model = lambda request: plays(request, whims=0.3)
    env = la.make(game, num_players=2, **({"max_hands": 3} if game == "poker" else {}))
    report = show(record(la.wrappers.Memory(env), [LLMAgent(model=name, base_url=server.url) for name in "ab"]))
    secrets = [signature({"model": name}) for name in "ab"]
    for seat, expected in ((0, [True, False]), (1, [False, True]), (None, [True, True])):
        report.watch(seat)
        shown = "".join(report.walk("""document.getElementById("replay").innerHTML"""))
        assert [secret in shown for secret in secrets] == expected


def test_a_decision_shows_its_thinking_tool_calls_and_rejected_replies(show, record, server):
    server.script += [
        calling({"query": "blinds"}, "rules", reasoning_content="Let me check."),
        completion({"content": "I think that I fold."}),
        calling({"reasoning": "Weak cards.", "move": "fold"}),
    ]
    agents = [LLMAgent(model="a", base_url=server.url), "calling"]
    report = show(record(la.wrappers.Memory(la.poker_v0(num_players=2, max_hands=1)), agents, button=0))
    report.press("ArrowRight")
    assert report.text("#replay-reasoning blockquote") == "Weak cards."
    assert report.texts(".tool b") == ["rules", "act"]
    assert report.texts(".result") == [server.requests[1]["messages"][-1]["content"]]
    assert report.text(".rejected").startswith("Rejected: you called no tool")
    for title in ("Prompt", "Thinking"):
        report.page.click(f"summary:text('{title}')")
    assert all(text in report.text("#replay-reasoning") for text in ("Let me check.", "# Your legal moves"))
    assert report.rows("Cost")["a"][1:7] == ["4,000", "400", "1", "4", "1", "1"]


def test_a_notebook_shows_what_each_rewrite_changed(show, record):
    agents = [Writer("ann", ["Bob folds a lot.", "Bob calls a lot. 他很少加注"]), Writer("bob", [])]
    report = show(record(la.wrappers.Memory(la.poker_v0(num_players=2, max_hands=3)), agents))
    report.watch(0)
    notes = report.walk("""all("#replay-notes .note > *", run => [run.localName, run.textContent])""")
    assert [note for before, note in zip([None, *notes], notes, strict=False) if note != before] == [
        [],
        [["ins", "Bob folds a lot."]],
        [
            ["span", "Bob "],
            ["del", "folds "],
            ["ins", "calls "],
            ["span", "a lot"],
            ["del", "."],
            ["ins", ". 他很少加注"],
        ],
    ]
    report.page.uncheck("#replay-removed")
    assert report.text(".note") == "Bob calls a lot. 他很少加注"
    report.press("Home", "ArrowDown", "ArrowLeft")
    assert report.text("#replay-log .now") == "ann rewrites the notebook."  # Before the next hand is dealt.


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_markup_stays_text(show, record, game):
    env = la.make(game, num_players=2, **({"max_hands": 2} if game == "poker" else {}))
    agents = [Writer(MARKUP, [MARKUP], MARKUP), Writer("__proto__\u202e", [], MARKUP)]
    run = record(la.wrappers.Memory(env), agents, episodes=2, tags={"condition": MARKUP})
    report = show(run, title=MARKUP)
    assert report.page.title() == report.text("h1") == MARKUP
    assert set(report.rows("Standings")) == {MARKUP, "__proto__\\u202e"}
    assert set(report.walk("""all("img, b b", String).length""")) == {0}
    for selector in ("blockquote", ".note", ".plate .name"):
        assert MARKUP in {text for step in report.walk(f"all('{selector}', e => e.textContent)") for text in step}


def test_a_large_run_keeps_all_its_figures_and_the_replays_that_fit(show, record, monkeypatch):
    run = record(la.poker_v0(num_players=2, max_hands=2), ["calling", "calling"], episodes=scaled(12, 300))
    sizes = [len(episode.events) for episode in run.episodes]
    monkeypatch.setattr("liarsarena.analysis.report.replays.MAX_EVENTS", sum(sizes[:5]))
    monkeypatch.setattr("liarsarena.analysis.report.replays.PACK_EVENTS", sizes[0])
    report = show(run, "#episode=4")
    assert f"5 of {len(sizes)} episodes are here" in report.text("#replay h2")
    assert report.rows("Standings")["calling"][-3] == str(len(sizes))
    dealt = [card for event in run.episodes[4].events[:6] if event.kind == "hole_cards" for card in event.data["cards"]]
    assert sorted(report.walk("all('[data-card]', card => card.dataset.card)")[0]) == sorted(dealt)

    monkeypatch.setattr("liarsarena.analysis.report.replays.MAX_EVENTS", 20)
    report = show(run, "#episode=7&step=99", replays=[7])
    assert report.text(".ending").startswith("The rest is too long")
