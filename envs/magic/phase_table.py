"""The table as one seat sees it, built from a list of allowed fields: the engine itself hides nothing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from liarsarena.envs.magic.ledger import Ledger
from liarsarena.envs.magic.phase_engine import Game, Json
from liarsarena.envs.magic.phase_filters import is_phased_out
from liarsarena.envs.magic.phase_words import (
    STEP_OF,
    ability_text,
    ability_texts,
    counter_name,
    mana_value,
    plain,
    symbol,
    words,
)
from liarsarena.envs.magic.view import Card, Side, Table

_MARKS = {"is_token": "token", "transformed": "transformed", "is_suspected": "suspected", "foretold": "foretold"}


def is_summoning_sick(card: Json) -> bool:
    is_creature = "Creature" in card["card_types"]["core_types"]
    return is_creature and card.get("summoning_sick", False) and "Haste" not in card["keywords"]


class Onlooker:
    def __init__(self, game: Game, ledger: Ledger, seat: int) -> None:
        self.game, self.ledger, self.seat = game, ledger, seat

    def table(self, decks: Sequence[str]) -> Table:
        sides = tuple(self._side(owner, deck) for owner, deck in enumerate(decks))
        stack = tuple(self._pending(entry) for entry in reversed(self.game.zone("stack")))
        return Table(self.ledger.active, STEP_OF[self.game.live.phase], sides, stack)

    def _side(self, owner: int, deck: str) -> Side:
        game, ledger, player = self.game, self.ledger, self.game.player(owner)
        hand, library, graveyard = (
            [number for number in player[zone] if number not in ledger.announced]
            for zone in ("hand", "library", "graveyard")
        )
        seen = ledger.seen[self.seat]
        top = [] if ledger.searched == owner else list(takewhile(seen.__contains__, library))
        held = self._cards(owner, sorted(seen.intersection(hand), key=ledger.ids.__getitem__))
        if owner != self.seat:  # An id would tell which of two copies has left the hand.
            held = tuple(sorted(card._replace(id="") for card in held))
        rest = sorted(seen.intersection(library[len(top) :]), key=lambda n: (ledger.names[n], ledger.ids[n]))
        counters = {"poison": player["poison_counters"], "energy": player["energy"]}
        counters |= {words(kind): count for kind, count in player.get("player_counters", {}).items()}
        return Side(
            deck=deck,
            life=player["life"],
            counters=tuple((kind, count) for kind, count in counters.items() if count),
            mana="".join(symbol(unit["color"]) for unit in player["mana_pool"]["mana"]),
            lands_played=player["lands_played_this_turn"],
            hand_size=len(hand),
            library_size=len(library),
            hand=held,
            library_top=self._cards(owner, top),
            library_rest=self._cards(owner, rest),
            battlefield=tuple(self._permanent(c) for c in game.zone("battlefield") if c["controller"] == owner),
            graveyard=self._cards(owner, graveyard),
            exile=tuple(
                self._exiled(card)
                for card in game.zone("exile")
                if card["owner"] == owner and card["id"] not in ledger.announced
            ),
            notes=ledger.titles[owner],
        )

    def _cards(self, owner: int, numbers: Iterable[int]) -> tuple[Card, ...]:
        """In a hand, library or graveyard a card is what is printed on it."""
        printed, names = self.game.pool.untouched, self.ledger.names
        return tuple(
            self._card(
                (printed.get(names[number]) or self.game.object(number) or {}) | {"id": number, "controller": owner}
            )
            for number in numbers
        )

    def _card(self, card: Json) -> Card:
        types, cost, name = card["card_types"], card["mana_cost"], card["name"]
        kinds = (*types["supertypes"], *types["core_types"], *types["subtypes"])
        text = self.game.pool.texts.get(name)
        if text is None:
            colors = [words(color) for color in card["color"]]
            activated = [
                ability_text(one, name) for one in card.get("base_abilities", ()) if one["kind"] == "Activated"
            ]
            abilities = dict.fromkeys([*map(plain, card["base_keywords"]), *ability_texts(card, "base_"), *activated])
            text = ": ".join(filter(None, [f"{name}, {' '.join([*colors, *kinds])}", " | ".join(abilities)]))
        return Card(self.ledger.id(card["id"]), name, text, card["controller"], kinds, mana_value(cost))

    def _exiled(self, card: Json) -> Card:
        if not self.ledger.knows(self.seat, card["id"]):
            return Card(self.ledger.id(card["id"]), "face-down card", "", card["owner"])
        notes = ["face down"] * card["face_down"] + ["may be cast"] * bool(card.get("casting_permissions"))
        return self._card(card)._replace(counters=_counters(card), notes=tuple(notes))

    def _permanent(self, card: Json) -> Card:
        ledger, number = self.ledger, card["id"]
        is_creature = "Creature" in card["card_types"]["core_types"]
        return self._card(card)._replace(
            power=card["power"] if is_creature else None,
            toughness=card["toughness"] if is_creature else None,
            keywords=tuple(dict.fromkeys(map(plain, card["keywords"]))),
            tapped=card["tapped"],
            summoning_sick=is_summoning_sick(card),
            damage=card["damage_marked"],
            counters=_counters(card),
            attacking=ledger.attackers.get(number),
            blocking=tuple(ledger.id(attacker) for blocker, attacker in ledger.blocks if blocker == number),
            notes=tuple(self._notes(card)),
        )

    def _notes(self, card: Json) -> Iterator[str]:
        yield from (mark for field, mark in _MARKS.items() if card.get(field))
        if card["id"] in self.ledger.blocked and card["id"] in self.ledger.attackers:
            yield "blocked"
        if host := card["attached_to"]:
            player = "you" if host["data"] == self.seat else "your opponent"
            yield f"attached to {player if host['type'] == 'Player' else self.ledger.public(host['data'])}"
        if card["owner"] != card["controller"]:
            yield "owned by the other player"
        if card["card_types"] != card["base_card_types"]:
            yield f"now {' '.join(kind for kinds in card['card_types'].values() for kind in kinds)}"
        if card["color"] != card["base_color"]:
            yield f"now {plain(card['color']) or 'colorless'}"
        if card.get("class_level"):
            yield f"level {card['class_level']}"
        if is_phased_out(card):
            yield "phased out"
        yield from (f"chosen {plain(chosen)}" for chosen in card.get("chosen_attributes", ()))
        now, printed = ability_texts(card), ability_texts(card, "base_")
        yield from (f'has "{text}"' for text in now if text not in printed)
        yield from (f'has lost "{text}"' for text in printed if text not in now)

    def _pending(self, entry: Json) -> Card:
        number, (name, targets, notes) = entry["id"], self.ledger.stack[entry["id"]]
        card = self.game.object(number) if entry["kind"]["type"] == "Spell" else None
        base = self._card(card) if card else Card(self.ledger.id(number), name, "", 0)
        notes += ("being cast",) * (number in self.ledger.announced)
        return base._replace(controller=entry["controller"], targets=targets, notes=notes)


def _counters(card: Json) -> tuple[tuple[str, int], ...]:
    return tuple(sorted((counter_name(kind), count) for kind, count in card["counters"].items() if count))
