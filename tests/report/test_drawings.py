"""Each game's drawn table, against the views of the env that played it."""

from collections import Counter

import pytest

import liarsarena as la
from liarsarena.analysis.report.replays import Replays
from liarsarena.core.narration import tell
from liarsarena.records.rerun import rerun
from tests.support import games, scaled
from tests.test_manual import ROOT, blocks

# A decision with reasoning is a step of its own, at which the table must be the one that the player faced.
AT_DECISION = """all("#replay-log .now .private:first-child", line => line.textContent)[0]?.includes(" chooses: ")"""


class Explains:
    def __init__(self, name, game):
        self.name, self.agent = name, la.core.registry.make_agent(name, game)

    def act(self, decision):
        move = self.agent.act(decision)
        return la.Choice(getattr(move, "move", move), "Why not.")


def faced(report, script):
    return [table for table in report.walk(f"{AT_DECISION} ? {script} : null") if table]


def views(episode, seat):
    return [env.view(f"player_{seat}") for env, event in rerun(episode) if event.seat == seat]


POKER = """({
    seats: all(".seat", seat => [
        seat.querySelector(".stack").textContent, all("[data-card]", card => card.dataset.card, seat)
    ]),
    bets: Object.fromEntries(all(".bet", bet => [bet.dataset.seat, bet.textContent])),
    board: all(".board [data-card]", card => card.dataset.card),
    pot: all(".pot b", pot => pot.textContent)[0],
    button: all(".seat:has(.button)", seat => Number(seat.dataset.seat))[0],
})"""


@pytest.mark.parametrize("settings", [{}, {"ante": 3}, {"big_blind_ante": True}], ids=str)
def test_poker_is_drawn_as_each_seat_saw_it(show, record, settings):
    env = la.poker_v0(stacks=[90, 1500, 400, 2000], max_hands=scaled(6, 40), **settings)
    run = record(env, [Explains(name, "poker") for name in ("calling", "loose", "calling", "tight")])
    report = show(run)
    for seat in range(4):
        report.watch(seat)
        assert faced(report, POKER) == [
            {
                "seats": [[f"{other.stack:,}", list(other.cards)] for other in view.seats],
                "bets": {str(index): f"{other.bet:,}" for index, other in enumerate(view.seats) if other.bet},
                "board": list(view.board),
                "pot": f"{view.pot:,}",
                "button": view.button,
            }
            for view in views(run.episodes[0], seat)
        ]
    report.press("End")
    final = [start + won for start, won in zip([90, 1500, 400, 2000], run.episodes[0].outcome.rewards, strict=True)]
    assert report.texts(".stack") == [f"{stack:,.0f}" for stack in final]
    assert report.text(".pot b") == "0"


def test_real_hands_in_cents_end_with_an_empty_pot(show, data):
    run = la.Run(la.load(data("phh/online.phhs")).episodes[: scaled(15, 300)])
    report = show(run)
    for number, episode in enumerate(run.episodes):
        report.page.select_option("#replay-episode", str(number))
        report.page.wait_for_selector(f'#replay-link[href*="episode={number}&"]')
        report.press("End")
        stacks = zip(episode.events[0].data["stacks"], episode.outcome.rewards, strict=True)
        shown = [float(text.replace(",", "")) for text in report.texts(".stack")]
        assert shown == pytest.approx([start + won for start, won in stacks], abs=0.006)
        assert report.text(".pot b") == "0"


LIARS_BAR = """({
    seats: all(".seat", seat => [
        !seat.matches(".gone"), all(".fired", String, seat).length, all(".card", String, seat).length
    ]),
    known: all(".seat [data-card]", card => card.dataset.card),
    claim: all(".felt .card", String).length,
    bullets: all(".bullet:not(.fired)", String).length,
})"""


def test_liars_bar_is_drawn_as_each_seat_saw_it(show, record):
    run = record(la.liars_bar_v0(), [Explains("random", "liars_bar") for _ in range(4)])
    report = show(run)
    assert report.page.locator(".bullet").count() == 4
    for seat in range(4):
        report.watch(seat)
        drawn, true = faced(report, LIARS_BAR), views(run.episodes[0], seat)
        assert len(drawn) == len(true) > 0
        for table, view in zip(drawn, true, strict=True):
            assert table["seats"] == [list(other) for other in view.seats]
            assert (table["known"], table["bullets"]) == (list(view.hand), 0)
            assert view.claim is None or table["claim"] == view.claim.cards


MAGIC = """[0, 1].map(seat => {
    const side = document.querySelector(`.side[data-seat="${seat}"]`);
    const names = zone => all(zone, b => b.textContent, side);
    return {
        life: Number(names(".life")[0]),
        hand: names(".hand .tile b"),
        held: names(".hand > *").length,
        battlefield: names(".battlefield .tile b"),
        graveyard: names(".graveyard")[0],
    };
})"""


@pytest.mark.parametrize("decks", [("cinders", "orchard"), ("skies", "storms")], ids="-".join)
def test_magic_is_drawn_as_each_seat_saw_it(show, record, decks):
    pytest.importorskip("phase")
    env = la.magic_v0(decks=decks, max_turns=scaled(14, 60))
    run = record(env, [Explains(name, "magic") for name in ("random", "engine_easy")])
    report = show(run)
    for seat in range(2):
        report.watch(seat)
        drawn, true = faced(report, MAGIC), views(run.episodes[0], seat)
        assert len(drawn) == len(true) > 10
        for table, view in zip(drawn, true, strict=True):
            if any(card.types for card in view.table.stack):
                continue  # A spell is told once it is cast, and the view has it from when it is announced.
            for shown, side in zip(table, view.table.sides, strict=True):
                assert (shown["life"], shown["held"]) == (side.life, side.hand_size)
                assert Counter(shown["hand"]) <= Counter(card.name for card in side.hand)
                assert Counter(shown["battlefield"]) == Counter(card.name for card in side.battlefield)
                assert shown["graveyard"] == f"graveyard {len(side.graveyard)}"
            assert len(table[seat]["hand"]) == view.me.hand_size


@pytest.mark.parametrize("game", games())
def test_a_seats_log_is_what_it_saw_and_no_more(show, record, game):
    if game == "magic":
        pytest.importorskip("phase")
    env = la.make(game, **{"poker": {"max_hands": 3}, "magic": {"max_turns": 6}}.get(game, {}))
    (episode,) = (run := record(env, ["random"] * len(env.possible_agents))).episodes
    report = show(run)
    for seat in (0, 1, None):
        report.watch(seat)
        seen = episode.events if seat is None else env.events(f"player_{seat}")
        told = [line for event in seen if (line := tell(env, event, episode.header.players))]
        steps = report.walk("""all("#replay-log .now p", line => line.textContent)""")
        assert [line for step in steps for line in step] == told


def test_a_game_with_no_drawing_gets_a_plain_table(show, record):
    run = record(la.liars_bar_v0(num_players=3), ["random"] * 3)
    run.episodes[0].header.game = "not installed"
    report = show(run)
    report.press("ArrowRight", "ArrowRight")
    assert report.texts(".plain .name") == ["random", "random-2", "random-3"]
    assert report.texts(".plain .acting small")[0].startswith("random: hand")


def test_the_manuals_drawing_seats_every_player(show, record, monkeypatch):
    drawing = dict(blocks(ROOT / "docs/reports.md"))["js"].replace("my_game", "liars_bar")
    monkeypatch.setattr(Replays, "drawings", lambda self, suffix: [drawing] * (suffix == ".js"))
    report = show(record(la.liars_bar_v0(num_players=3, max_rounds=1), ["random"] * 3))
    assert report.texts("#replay-table .seat small") == ["ready"] * 3
