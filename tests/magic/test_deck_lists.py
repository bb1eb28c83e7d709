"""Deck lists, card files, the rules and `magic fetch`, none of which needs the engine."""

import gzip
import json
import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liarsarena.envs.magic import fetch
from liarsarena.envs.magic.cards import CARDS_FILE, RULES_FILE, Catalog, built_in, cached, catalog_for, read_cards
from liarsarena.envs.magic.comprehensive import ComprehensiveRules, read_rules
from liarsarena.envs.magic.decks import parse_deck, read_deck
from liarsarena.envs.magic.settings import Deck, MagicSettings

MAIN = {"Kiln Rat": 4, "Swamp": 56}
EXPORTS = {
    "arena": "About\nName Rats\n\nCompanion\n1 Soot Runner (ABC) 2\n\nDeck\n4 Kiln Rat (ABC) 12\n56 Swamp (M21) 268\n\n"
    "Sideboard\n2 Last Candle (ABC) 7\n",
    "mtgo": "4 Kiln Rat\r\n56 Swamp\r\n\r\n2 Last Candle\r\n",
    "mtgo dek": '<?xml version="1.0" encoding="utf-8"?>\n<Deck><Cards Quantity="4" Sideboard="false" Name="Kiln Rat"/>'
    '<Cards Quantity="56" Sideboard="false" Name="Swamp"/><Cards Quantity="2" Sideboard="true" Name="Swamp"/></Deck>',
    "moxfield": "4 Kiln Rat (PLST) ABC-12 *F*\n50 Swamp (UNF) 237\n6 Swamp (SLD) 1★\n\nSIDEBOARD:\n2 Swamp (ABC) 7\n",
    "forge": "[metadata]\nName=Rats\n[Main]\n4 Kiln Rat+|ABC|1\n56 Swamp|M21|[268]\n[Sideboard]\n2 Last Candle|ABC\n",
    "typed": "// rats\nCreatures (4)\n4x Kiln Rat \n\nLands:\n50\tSwamp\n\n6  Swamp\nSB: 2 Last Candle",
}
RULES = """Contents

100. Tables

Glossary

Credits

100. Tables

100.1. A table has two sides.

100.1a Each side has one chair.
Example: A stool is a chair.

100.10. Crumbs are swept after each game.

702.2. Wobbly

702.2a A wobbly table spills its cups.

Glossary

Wobbly
A keyword of tables. See rule 702.2.

Credits
"""
MOTH = {"name": "Attic Moth", "type": "Creature — Insect", "manaCost": "{B}", "power": "1", "toughness": "1"}
ATOMIC = json.dumps({"data": {"Attic Moth": [MOTH]}}).encode()


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_each_export_gives_the_main_deck(text, tmp_path):
    (path := tmp_path / "rats.txt").write_bytes(text.encode("utf-8-sig"))
    assert Deck.parse(path) == Deck(name="rats", cards=MAIN)


NAMES = st.sampled_from([*sorted(built_in().cards), "Flöw’s End", "Ebb // Flow", "灯笼", "+2 Ladle", "Deck Hand"])
LINES = ["{} {}", "{}x {}", " {} X  {} ", "{}\t{} (ABC) 12", "{} {} (PLST) AB-1 *F*", "{} {}|ABC|1", "{} {} [ABC]"]
SIDEBOARDS = ["Sideboard", "SIDEBOARD:", "[sideboard]", "// 15 Sideboard", "# Sideboard", "Sideboard (15 cards)"]


@given(
    st.dictionaries(NAMES, st.integers(1, 30), min_size=1),
    st.sampled_from(LINES),
    st.sampled_from(["", "Deck", "[Commander]\n[Main]", "24 Lands"]),
    st.sampled_from(SIDEBOARDS),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_a_written_list_reads_back(cards, form, opening, sideboard, end):
    lines = [opening, *(form.format(count, name) for name, count in cards.items()), sideboard, "2 Swamp"]
    assert parse_deck(end.join(lines)) == cards


PIECES = ["4", "-1", " ", "x", "\n", "Swamp", "(", "|", "Sideboard", "<Deck>", "</Deck>", '<Cards Name="A" Quantity="']


@given(st.lists(st.sampled_from([*PIECES, '"/>', "4 Swamp\n"]) | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_gives_cards_that_it_names_or_a_reason(text):
    try:
        cards = parse_deck(text)
    except ValueError as error:
        assert re.search("line|no cards|not a count|not an MTGO", str(error))
    else:
        assert all(count >= 0 and name in " ".join(text.split()) for name, count in cards.items())


@pytest.mark.parametrize(
    ("blocks", "size"),
    [([60, 15], 60), ([40, 5], 40), ([80, 15], 80), ([36, 24], 60), ([20, 20, 20], 60), ([36, 24, 10, 5], 60)],
)
def test_a_sideboard_after_a_blank_line_is_left_out(blocks, size):
    assert parse_deck("\n\n".join(f"{count} Swamp" for count in blocks)) == {"Swamp": size}


def test_a_last_block_that_may_be_either_is_not_guessed_at():
    text = "35 Kiln Rat\n\n33 Swamp\n\n12 Last Candle\n"
    with pytest.raises(ValueError, match="may be a sideboard"):
        parse_deck(text)
    assert sum(parse_deck(f"{text}Sideboard").values()) == 80


def test_files_past_the_size_limits_are_refused(tmp_path, monkeypatch):
    (tmp_path / "deck.txt").write_text("1 Swamp\n" * 20_000)
    with pytest.raises(ValueError, match="limit is 100,000 bytes"):
        Deck.parse(tmp_path / "deck.txt")
    monkeypatch.setattr("liarsarena.envs.magic.cards.MAX_BYTES", 1000)
    (tmp_path / "cards.json.gz").write_bytes(gzip.compress(ATOMIC + b" " * 1000))
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        read_cards(tmp_path / "cards.json.gz")


def test_a_card_as_people_write_it_is_the_clean_card(tmp_path):
    def read(card):
        (tmp_path / "cards.json").write_text(json.dumps([card], ensure_ascii=False), "utf-8-sig")
        return read_cards(tmp_path / "cards.json")

    clean = MOTH | {"text": "Flying\nThis creature can't block."}
    assert read(MOTH | {"text": "Flying\r\nThis creature can’t block.", "power": 1, "loyalty": None}) == read(clean)
    assert read(MOTH | {"type": "creature – Insect"})[0][0]["types"] == ["Creature"]
    for change, message in [({"name": None}, "name"), ({"mana_cost": "{B}"}, "manaCost"), ({"manaCost": "1B"}, "1B")]:
        with pytest.raises(ValueError, match=message):
            read(MOTH | change)


@pytest.mark.parametrize(
    ("decks", "message"),
    [
        (["skys", "cinders"], "did you mean 'skies'"),
        (["skies"], "two decks"),
        ("skies", "two decks"),
        ([{"Swamp": 10**9}, "skies"], "7 to 250 cards"),
    ],
)
def test_bad_decks_are_refused_with_the_cause(decks, message):
    with pytest.raises(ValueError, match=message):
        MagicSettings.parse({"decks": decks})


def test_a_line_that_is_no_card_is_named():
    with pytest.raises(ValueError, match=r"line 2 .*'Swamp'"):
        parse_deck("4 Kiln Rat\nSwamp")


def test_a_card_is_found_as_people_type_it():
    halves = [{"name": "Ebb // Flöw’s End", "faceName": name} for name in ("Ebb", "Flöw’s End")]
    catalog = Catalog([halves])
    assert all(catalog.find(name) is halves for name in ("ebb", "Ebb/Flow's End", "EBB /// Flöw’s End"))
    assert built_in().missing("Klin Rat") == "unknown card 'Klin Rat': did you mean 'Kiln Rat'?"


def test_rules_by_number_keyword_and_search():
    rules = ComprehensiveRules(RULES)
    assert rules.look_up("100.1") == "\n".join(
        ["100.1. A table has two sides.", "100.1a Each side has one chair.", "Example: A stool is a chair."]
    )
    assert "See rule 702.2" in rules.look_up("Wobbly") and "spills its cups" in rules.look_up("Wobbly")
    assert rules.look_up("swept crumbs").startswith("100.10.")
    assert rules.look_up("rule 999.1") == "There is no rule 999.1."


def test_the_real_rules(data):
    rules = read_rules(data("magic/MagicCompRules.txt"))
    assert len(rules.rules) > 3000
    assert "702.2c" in rules.look_up("deathtouch") and "702.20" not in rules.look_up("702.2")
    assert "704.5j" in rules.look_up("two legendary permanents with the same name")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server that stands in for both default addresses."""
    (folder := tmp_path / "site").mkdir()
    (folder / "cards.json.gz").write_bytes(gzip.compress(ATOMIC))
    (folder / "CompRules 1.txt").write_text(RULES, "utf-8-sig", newline="\r\n")
    (folder / "rules.html").write_text('<a href="CompRules 1.pdf">PDF</a> <a href="CompRules 1.txt">TXT</a>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetch, "CARDS_URL", f"{address}/cards.json.gz")
        monkeypatch.setattr(fetch, "RULES_URL", f"{address}/rules.html")
        yield address
        server.shutdown()


def test_fetch_fills_the_cache_and_a_bad_download_spoils_nothing(site, cli):
    code, printed = cli("magic", "fetch")
    assert code == 0 and "1 cards" in printed and "6 rules" in printed
    for option, path, message in [
        ("--cards", "rules.html", "not a card file"),
        ("--cards", "gone", "404"),
        ("--rules", "cards.json.gz", "not the Comprehensive Rules"),
    ]:
        code, printed = cli("magic", "fetch", option, f"{site}/{path}")
        assert code == 1 and message in printed and path in printed
    assert catalog_for(["Attic Moth"], None).find("attic moth")
    assert "spills" in read_rules(cached(RULES_FILE)).look_up("702.2a")
    assert sorted(path.name for path in cached("").iterdir()) == [CARDS_FILE, RULES_FILE]


def test_fetch_takes_local_files(site, cli, tmp_path):
    (tmp_path / "cards.json").write_bytes(ATOMIC)
    assert cli("magic", "fetch", "--cards", "cards.json")[0] == 0
    assert gzip.decompress(cached(CARDS_FILE).read_bytes()) == ATOMIC
    assert not cached(RULES_FILE).exists()


def test_without_the_engine_magic_says_how_to_install_it(tmp_path):
    program = "import sys; sys.modules['phase'] = None; import liarsarena; liarsarena.magic_v0()"
    failure = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "pip install 'liarsarena[magic]'" in failure.stderr


def test_a_lists_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft.txt").write_text("4 Kiln Rat\n56 Swamp\n")
    assert read_deck("~draft.txt") == ("~draft", MAIN)
