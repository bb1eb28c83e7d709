import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pokerkit import HandHistory

import liarsarena as la
from liarsarena.records.episode import Episode, RecordError
from liarsarena.records.phh.reader import read
from liarsarena.records.verify import verify
from tests.support import scaled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

HAND = """\
variant = "NT"
antes = [0, 0, 0]
blinds_or_straddles = [1, 2, 0]
min_bet = 2
starting_stacks = [20, 100, 100]
actions = [
  "d dh p1 AsAh", "d dh p2 KsKh", "d dh p3 QsQh",
  "p3 cbr 100", "p1 cc", "p2 cc # for the side pot",
  "d db 2c7d9h", "d db 3s", "d db Jc",
]
players = ["Ann", "Bo", "Cy"]
finishing_stacks = [60, 160, 0]
"""


def judge(tmp_path, text):
    path = tmp_path / "hand.phh"
    path.write_text(text, encoding="utf-8")
    (verdict,) = verify(path)
    return verdict.status, " ".join(verdict.notes)


def with_fields(**fields):
    text = HAND
    for name, value in fields.items():
        text = re.sub(rf"^{name} = (\[.*?\]|[^\n]*)\n", "", text, flags=re.M | re.S)
        text += "" if value is None else f"{name} = {value!r}\n"
    return text


def test_a_hand_loads_as_an_episode(tmp_path):
    assert judge(tmp_path, HAND) == ("match", "")
    run = la.load(tmp_path)
    assert run.results[["player", "reward", "place"]].values.tolist() == [
        ["Ann", 40, 2],
        ["Bo", 60, 1],
        ["Cy", -100, 3],
    ]
    assert run.decisions[["move", "amount"]].values.tolist() == [["all_in", 100], ["call", 20], ["call", 100]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[60, 160, 0]", "[220, 0, 0]", "wrong payout"),
        ("[60, 160, 0]", "[61, 159, 0]", "wrong payout"),
        ("[60, 160, 0]", "[60, 158, 0]", "wrong payout"),
        ("cbr 100", "cbr 3", "least raise"),
        ("cbr 100", "cbr 101", "at most 100"),
        ("p1 cc", "p2 cc", "p1 is to act"),
        ("p1 cc", "p7 cc", "no such player"),
        ("p1 cc", "p1 sd", "not an action"),
        ('"p1 cc"', '"d db 4d"', "board has 6"),
        ('"d db Jc",', '"d db Jc", "p1 f"', "betting is over"),
        (' "d db Jc",', "", "stop before the end"),
        ("KsKh", "AsKh", "As"),
        ("KsKh", "KsKx", "(?i)Kx"),
        ("[20, 100, 100]", "[-20, 100, 100]", "starting_stacks"),
        ("[20, 100, 100]", "[20, 100, 9000000000000000000]", "starting_stacks"),
        ("[20, 100, 100]", "[20, 100, nan]", "starting_stacks"),
        ("antes = [0, 0, 0]", "antes = [0, 0]", "antes has 2 entries"),
        ("min_bet = 2", "", "min_bet"),
        ('"NT"', '""', "not a PHH code"),
        ("finishing_stacks = [60, 160, 0]", "winnings = [0, 0, 220]", "wrong players"),
        ('"d db 2c7d9h"', '"d db 2c", "d db 7d9h"', "no such deal"),
        ('"d db Jc",', '"d db Jc", "d dh p1 AsAh"', "before the betting"),
        ('"p1 cc"', '"p1 sm", "p1 cc"', "mucked"),
        ("min_bet = 2", "min_bet 2", "not valid TOML"),
    ],
)
def test_a_bad_hand_fails_and_says_why(tmp_path, old, new, message):
    status, notes = judge(tmp_path, HAND.replace(old, new))
    assert status == "failed"
    assert re.search(message, notes)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"starting_stacks": [20, 100, float("inf")]}, ("skipped", "a stack is unknown")),
        ({"variant": "FT"}, ("skipped", "variant FT, not no-limit hold'em")),
        ({"finishing_stacks": None}, ("explained", "legal, with no finishing stacks to compare")),
        ({"finishing_stacks": [58, 157, 0], "currency": "USD"}, ("explained", "matches before rake")),
        ({"actions": ["p3 cc"], "finishing_stacks": None}, ("skipped", "the hand is unfinished")),
        # A fold with nothing to call.
        ({"actions": ["p3 f", "p1 cc", "p2 f"], "finishing_stacks": [22, 98, 100]}, ("match", "")),
        # A straddle moves the first turn, and a blind posted out of turn does not.
        (
            {"blinds_or_straddles": [1, 2, 4], "actions": ["p1 f", "p2 f"], "finishing_stacks": [19, 98, 103]},
            ("match", ""),
        ),
        (
            {"blinds_or_straddles": [1, 2, -2], "actions": ["p3 f", "p1 f"], "finishing_stacks": [19, 103, 98]},
            ("match", ""),
        ),
        (
            {"antes": [0, 2, 0], "actions": ["p3 cbr 4.35", "p1 f", "p2 f"], "finishing_stacks": [19, 96, 105]},
            ("match", ""),
        ),
    ],
)
def test_forms_found_in_the_wild(tmp_path, fields, expected):
    assert judge(tmp_path, with_fields(**fields)) == expected


def test_unknown_cards_stay_unknown_and_decide_nothing(tmp_path):
    assert judge(tmp_path, HAND.replace("QsQh", "????")) == ("match", "")
    assert la.load(tmp_path).events.query("kind == 'hole_cards'")["data"].iloc[2] == {"cards": ["??", "??"]}
    assert judge(tmp_path, HAND.replace("AsAh", "????"))[0] == "skipped"
    assert judge(tmp_path, HAND.replace("AsAh", "????").replace("160", "9999"))[0] == "failed"


def test_a_mucked_hand_loses_unseen(tmp_path):
    text = HAND.replace('"d db Jc",', '"d db Jc", "p1 sm"').replace("[60, 160, 0]", "[0, 220, 0]")
    assert judge(tmp_path, text) == ("match", "")
    assert la.load(tmp_path).events.query("kind == 'show'")["player"].tolist() == ["Bo", "Cy"]
    assert judge(tmp_path, HAND.replace('"d db Jc",', '"d db Jc", "p2 sm", "p3 sm"'))[0] == "skipped"


def test_a_file_as_people_save_it(tmp_path):
    assert judge(tmp_path, "\ufeff" + HAND.replace("\n", "\r\n").replace("p1 cc", "P1  CC").replace("NT", "nt")) == (
        "match",
        "",
    )


def test_load_refuses_an_illegal_hand_and_flags_a_wrong_payout(tmp_path):
    judge(tmp_path, HAND.replace("cbr 100", "cbr 3"))
    with pytest.raises(RecordError, match=r"hand\.phh: illegal action 'p3 cbr 3'"):
        la.load(tmp_path)
    judge(tmp_path, HAND.replace("[60, 160, 0]", "[220, 0, 0]"))
    with pytest.warns(UserWarning, match="wrong payout"):
        assert la.load(tmp_path).results["reward"].tolist() == [40, 60, -100]


WORDS = ["p1", "p2", "p3", "p0", "d", "dh", "db", "f", "cc", "cbr", "sm", "4", "20", "0", "2.5", "As", "????", "-", "#"]
ACTIONS = st.sampled_from(re.findall(r'"([dp][^"]*)"', HAND)) | st.lists(st.sampled_from(WORDS), max_size=4).map(
    " ".join
)


@given(st.lists(ACTIONS, max_size=12), st.lists(st.integers(-3, 30), min_size=3, max_size=3))
def test_no_list_of_actions_crashes_the_reader_or_makes_chips(actions, blinds):
    (entry,) = read("fuzz", with_fields(actions=actions, blinds_or_straddles=blinds, finishing_stacks=None))
    assert sum(entry.outcome.rewards) == pytest.approx(0) if isinstance(entry, Episode) else entry.reason


def test_the_real_hands(data, cli):
    code, printed = cli("verify", data("phh"))
    assert code == 0
    assert "5 explained: matches but for the odd chip" in printed
    assert "3 explained: matches before rake" in printed
    assert printed.endswith("7,977 match, 9 explained, 36 skipped, 0 failed\n")


def test_real_hands_load_in_their_own_units(data):
    results = la.load(data("phh/online.phhs")).results
    assert results.query("episode == 3")["reward"].tolist() == pytest.approx([-22.95, -4, 30.95, 0, -4])


def test_real_hands_survive_export(data, cli, tmp_path):
    sources = [data("phh/wsop"), data("phh/online.phhs"), data("phh/pluribus/100.phhs"), data("phh/dwan-ivey-2009.phh")]
    assert cli("export", *sources, "--format", "phh", "--out", "again.phhs")[0] == 0
    assert la.load(tmp_path / "again.phhs").events.equals(la.load(*sources).events)


@pytest.mark.parametrize("table", [{}, {"ante": 3}, {"big_blind_ante": True}], ids=str)
def test_pokerkit_settles_our_exports_alike(tmp_path, cli, table):
    rng = random.Random(0)
    for seed in range(scaled(25, 500)):
        stacks = [rng.randint(20, 600) for _ in range(rng.randint(2, 9))]
        env = la.wrappers.Recorder(la.poker_v0(stacks=stacks, max_hands=6, **table), tmp_path / "run")
        la.play(env, rng.choices(["random", "loose", "tight", "calling"], k=len(stacks)), seed)
    assert cli("export", "run", "--format", "phh", "--out", "out.phhs")[0] == 0
    assert {verdict.status for verdict in verify(tmp_path / "out.phhs")} == {"match"}
    with (tmp_path / "out.phhs").open("rb") as file:
        hands = list(HandHistory.load_all(file))
    assert len(hands) == (la.load(tmp_path / "run").events["kind"] == "round_end").sum()
    for hand in hands:
        blind_seat = int(len(hand.players) > 2)
        if hand.starting_stacks[blind_seat] - table.get("ante", 0) < hand.min_bet:
            continue  # PokerKit lets a short big blind lower the price.
        *_, state = hand
        assert not state.status
        split = any(sum(map(bool, getattr(step, "amounts", ()))) > 1 for step in state.operations)
        assert state.stacks == pytest.approx(hand.finishing_stacks, abs=len(hand.players) if split else 0, rel=0)


@pytest.mark.parametrize(
    "fields", [{"finishing_stacks": [220, 0, 0]}, {"finishing_stacks": [58, 157, 0], "venue": "x"}]
)
def test_export_keeps_a_hands_own_account(tmp_path, cli, fields):
    before = judge(tmp_path, with_fields(**fields))
    cli("export", "hand.phh", "--format", "phh", "--out", "again.phh")
    assert judge(tmp_path, (tmp_path / "again.phh").read_text()) == before != ("match", "")


def test_export_never_overwrites(tmp_path, cli):
    judge(tmp_path, HAND)
    code, printed = cli("export", "hand.phh", "--format", "phh", "--out", "hand.phh")
    assert (code, (tmp_path / "hand.phh").read_text()) == (1, HAND)
    assert "already there" in printed
