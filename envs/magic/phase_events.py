"""Turns the engine's events into ours, and keeps the ledger in step. Only what is named here gets through."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from liarsarena.core.events import ROUND_END, ROUND_START, Event, decision_event
from liarsarena.core.moves import Choice, Move
from liarsarena.envs.magic.ledger import UNSEEN, Ledger, Pending
from liarsarena.envs.magic.phase_engine import Game, Json
from liarsarena.envs.magic.phase_words import STEP_OF, counter_name, effect_text, own_text, symbol
from liarsarena.envs.magic.questions import player_id

_CAUSES = {"PermanentSacrificed": "sacrificed", "Discarded": "discarded", "Milled": "milled"}
_CAUSES |= {"CreatureDestroyed": "destroyed"}
COMBAT = {"DeclareAttackers", "DeclareBlockers", "CombatDamage", "EndCombat"}


class Translator:
    """`events` holds what has been told so far."""

    def __init__(self, game: Game, ledger: Ledger, turn: int, told_step: str) -> None:
        self.game, self.ledger, self.turn, self.told_step = game, ledger, turn, told_step
        self.events: list[Event] = []
        self._step = game.live.phase
        self._shuffled: set[int] = set()
        self._drawn: set[int] = set()
        self._moves: dict[int, Json] = {}
        self._chosen_targets = self._chose_color = False
        self._paid_for: dict[int, list[str]] = {}
        self._activated: set[int] = set()

    def tell(self, kind: str, seat: int | None, /, private: bool = False, **data: Any) -> None:
        # A step is told only if something is seen to happen in it, since passing is never told.
        if not private and self._step != self.told_step:
            self.told_step = self._step
            self.events.append(Event("step", self.turn, None, {"step": STEP_OF[self._step]}))
        self.events.append(Event(kind, self.turn, seat, data, (seat or 0,) if private else None))

    def show(self, seat: int, numbers: Iterable[int], quietly: bool = False) -> None:
        """Let a seat see hidden cards."""
        ledger = self.ledger
        cards = {n: card for n in numbers if n not in ledger.seen[seat] and (card := self.game.object(n))}
        # The ids and the order of an opponent's hand would tell when each card was drawn.
        held = [n for n, card in cards.items() if card["zone"] == "Hand" and card["owner"] != seat]
        held = sorted((n for n in held if not ledger.knows(seat, n)), key=lambda n: cards[n]["name"])
        for number in [*held, *(n for n in cards if n not in held)]:
            card = cards[number]
            if number not in ledger.ids or number in held:
                ledger.issue(number, card["name"])
            if not ledger.knows(seat, number):
                ledger.seen[seat].add(number)
                if not quietly:
                    self._tell_seen(seat, number, card["owner"], card["zone"])

    def _tell_seen(self, seat: int, number: int, owner: int, zone: str) -> None:
        place, label = {"owner": owner, "zone": zone.lower()}, self.ledger.label(number)
        last = self.events[-1] if self.events else None
        if last and (last.kind, last.seat) == ("see", seat) and place.items() <= last.data.items():
            last.data["cards"].append(label)
        else:
            self.tell("see", seat, private=True, cards=[label], **place)

    def _translate(self, events: list[Json]) -> None:
        self._drawn = {event["data"]["object_id"] for event in events if event["type"] == "CardDrawn"}
        for event in _damage_first(events):
            kind, data = event["type"], event.get("data") or {}
            if kind in _CAUSES and data["object_id"] in self._moves:
                self._moves[data["object_id"]]["how"] = _CAUSES[kind]
            elif kind in _HANDLERS:
                _HANDLERS[kind](self, data)

    def _thing(self, target: Json) -> int | str:
        return target["Player"] if "Player" in target else self.ledger.public(target["Object"])

    def _defender(self, target: Json) -> int | str:
        return target["data"] if target["type"] == "Player" else self.ledger.public(target["data"])

    def _forced(self, seat: int, name: str, objects: Iterable[str]) -> None:
        move = Move(name, objects=tuple(objects))
        self.events.append(decision_event(self.turn, seat, move, Choice(move, source="forced")))

    def _zone_changed(self, data: Json) -> None:
        ledger, number, source, to = self.ledger, data["object_id"], data["from"], data["to"]
        name, owner, card = data["record"]["name"], data["record"]["owner"], self.game.object(number)
        if number in ledger.announced:
            ledger.announced.remove(number)
            if to == "Stack":
                return
        ledger.attackers.pop(number, None)
        ledger.blocks = [pair for pair in ledger.blocks if number not in pair]
        was_hidden, old = number in ledger.hidden, ledger.public(number)
        conceals = to in ("Hand", "Library") or bool(card and card["face_down"] and card["zone"] == to == "Exile")
        if source == "Hand" and was_hidden:
            ledger.leave_hand(number, owner, self.game.player(owner)["hand"], None if conceals else name)
        if not conceals:
            ledger.uncover(number, card["name"] if card and card["zone"] == to else name)
            if source is None:
                self.tell("token", (card or {}).get("controller", owner), card=ledger.label(number))
            elif to != "Stack":
                self._tell_move(number, owner, name if was_hidden else old, source, to, ledger.id(number))
            return
        knowers = [seat for seat in range(2) if ledger.knows(seat, number) or (to == "Hand" and seat == owner)]
        ledger.lose([number])
        ledger.hidden.add(number)
        if number not in self._drawn or to != "Hand":
            self._tell_move(number, owner, old, source, to, "")
        elif self.events and (self.events[-1].kind, self.events[-1].seat) == ("draw", owner):
            self.events[-1].data["count"] += 1
        else:
            self.tell("draw", owner, count=1)
        if to != "Library" or owner not in self._shuffled:
            ledger.issue(number, name)
            for seat in knowers:
                if to != "Hand" or seat != owner:  # A seat is told of its own new cards together, at the end.
                    ledger.seen[seat].add(number)

    def _tell_move(self, number: int, owner: int, card: str, source: str | None, to: str, new: str) -> None:
        places: Json = {"from": (source or "outside").lower(), "to": to.lower()}
        self.tell("move", owner, card=card, new=new, **places)
        self._moves[number] = self.events[-1].data

    def _land_played(self, data: Json) -> None:
        if (told := self._moves.get(data["object_id"])) is None:
            return  # It has a choice to make as it enters, after which the engine tells of it again.
        if told["from"] == "hand":
            self.events = [event for event in self.events if event.data is not told]
        self.tell("play_land", data["player_id"], card=self.ledger.public(data["object_id"]))

    def _pushed(self, data: Json) -> None:
        ledger, number = self.ledger, data["object_id"]
        entry = next((entry for entry in self.game.zone("stack") if entry["id"] == number), None)
        if entry is None:
            return
        kind, details = entry["kind"]["type"], entry["kind"].get("data", {})
        if kind == "Spell":
            card = self.game.object(number) or {"name": "a copy", "zone": "Stack"}
            if number in ledger.hidden and number in ledger.ids:
                ledger.leave_hand(number, card["owner"], self.game.player(card["owner"])["hand"], ledger.names[number])
            ledger.uncover(number, card["name"])
            if not data.get("is_late"):
                ledger.announced.add(number)
            ledger.stack[number] = Pending(card["name"])
            return
        source = self.game.object(entry["source_id"]) or {}
        name = details.get("source_name") or ledger.names.get(entry["source_id"]) or source.get("name") or "the game"
        text = details.get("description") or details.get("ability", {}).get("description")
        text = own_text(text, name) or effect_text(details.get("ability")) or "keyword"
        label = ledger.public(entry["source_id"])
        label = name if label == UNSEEN else label
        is_trigger = kind == "TriggeredAbility"
        ledger.issue(number, f"{'trigger' if is_trigger else 'ability'} of {name}")
        ledger.stack[number] = Pending(f"{'trigger' if is_trigger else 'ability'} of {label}", notes=(text,))
        told = "trigger" if is_trigger else "activate"
        self.tell(told, entry["controller"], card=ledger.id(number), source=label, text=text)

    def _targeted(self, data: Json) -> None:
        seat, target = data["source_controller"], self._thing(data["target"])
        if not self._chosen_targets:
            self._forced(seat, "target", [player_id(target, seat) if isinstance(target, int) else target.split()[0]])
        self.tell("target", seat, source=self.ledger.public(data["source_id"]), target=target)

    def _mana_added(self, data: Json) -> None:
        seat, card, mana = data["player_id"], self.ledger.public(data["source_id"]), symbol(data["mana_type"])
        last = self.events[-1] if self.events else None
        if last and (last.kind, last.seat) == ("mana", seat):
            last.data.update(mana=last.data["mana"] + mana, cards=list(dict.fromkeys([*last.data["cards"], card])))
        else:
            self.tell("mana", seat, mana=mana, cards=[card])

    def _tapped_for_mana(self, data: Json) -> None:
        if not self._chose_color and data["source_id"] not in self._activated and data["source_id"] in self.ledger.ids:
            self._paid_for.setdefault(data["player_id"], []).append(self.ledger.id(data["source_id"]))

    def _revealed(self, data: Json) -> None:
        if numbers := data.get("card_ids", []):
            for seat in range(2):
                self.show(seat, numbers, quietly=True)
            self.tell("reveal", data["player"], cards=sorted(data["card_names"]))

    def _attacked(self, data: Json) -> None:
        attackers = self.ledger.attackers = {number: self._defender(target) for number, target in data["attacks"]}
        for target in dict.fromkeys(attackers.values()):
            cards = [self.ledger.public(number) for number in attackers if attackers[number] == target]
            self.tell("attack", 1 - data["defending_player"], target=target, cards=cards)

    def _blocked(self, data: Json) -> None:
        ledger = self.ledger
        ledger.blocks = [(blocker, attacker) for blocker, attacker in data["assignments"]]
        for attacker in dict.fromkeys(attacker for _, attacker in ledger.blocks):
            ledger.blocked.add(attacker)
            blockers = [blocker for blocker, blocked in ledger.blocks if blocked == attacker]
            seat = (self.game.object(blockers[0]) or {}).get("controller")
            self.tell("block", seat, target=ledger.public(attacker), cards=list(map(ledger.public, blockers)))

    def _phase_changed(self, data: Json) -> None:
        self._step, self.ledger.resolving = data["phase"], ""
        if self._step not in COMBAT:
            self.ledger.attackers, self.ledger.blocks, self.ledger.blocked = {}, [], set()

    def _turn_started(self, data: Json) -> None:
        if data["turn_number"] != self.turn:
            self.events.append(Event(ROUND_END, self.turn, None, {"rewards": [0, 0]}))
            self.turn, self.told_step, self._step = data["turn_number"], "Untap", "Untap"
            self.ledger.active = data["player_id"]
            self.events.append(Event(ROUND_START, self.turn, data["player_id"], {}))

    def _about(self, kind: str, data: Json) -> None:
        self.tell(kind, data.get("controller"), card=self.ledger.public(data["object_id"]))

    def _resolved(self, data: Json) -> None:
        if pending := self.ledger.stack.get(data["object_id"]):
            self.ledger.resolving = pending.name
        if data["object_id"] not in self._moves:  # A spell is seen to resolve by where it goes.
            self._about("resolve", data)

    def _tapped(self, data: Json) -> None:
        if data.get("caused_by") is not None:
            self._about("tap", data)

    def _untapped(self, data: Json) -> None:
        if self._step != "Untap":
            self._about("untap", data)

    def _damaged(self, data: Json) -> None:
        source, target = self.ledger.public(data["source_id"]), self._thing(data["target"])
        self.tell("damage", None, source=source, target=target, amount=data["amount"])

    def _counters(self, data: Json, sign: int) -> None:
        target, kind = self.ledger.public(data["object_id"]), counter_name(data["counter_type"])
        self.tell("counters", None, target=target, kind=kind, change=sign * data["count"])

    def _acted(self, data: Json) -> None:
        if data["action"] == "SearchedLibrary":
            self.tell("search", data["player_id"])


def _damage_first(events: list[Json]) -> list[Json]:
    """The engine tells of lost life before the damage that caused it, which reads as two losses."""
    ordered = events.copy()
    for index, (one, other) in enumerate(pairwise(events)):
        if (one["type"], other["type"]) == ("LifeChanged", "DamageDealt") and one["data"]["amount"] < 0:
            ordered[index : index + 2] = other, one
    return ordered


_HANDLERS: dict[str, Any] = {
    "ZoneChanged": Translator._zone_changed,
    "LandPlayed": Translator._land_played,
    "StackPushed": Translator._pushed,
    "StackResolved": Translator._resolved,
    "BecomesTarget": Translator._targeted,
    "ManaAdded": Translator._mana_added,
    "TappedForMana": Translator._tapped_for_mana,
    "CardsRevealed": Translator._revealed,
    "AttackersDeclared": Translator._attacked,
    "BlockersDeclared": Translator._blocked,
    "PhaseChanged": Translator._phase_changed,
    "TurnStarted": Translator._turn_started,
    "PermanentTapped": Translator._tapped,
    "PermanentUntapped": Translator._untapped,
    "DamageDealt": Translator._damaged,
    "PlayerPerformedAction": Translator._acted,
    "SpellCast": lambda self, data: self._about("cast", data),
    "SpellCountered": lambda self, data: self._about("counter", data),
    "Transformed": lambda self, data: self._about("transform", data),
    "CounterAdded": lambda self, data: self._counters(data, 1),
    "CounterRemoved": lambda self, data: self._counters(data, -1),
    "DamagePrevented": lambda self, data: self.tell("prevent", None, amount=data["amount"]),
    "LifeChanged": lambda self, data: self.tell(
        "life", data["player_id"], life=data["new_total"], change=data["amount"]
    ),
    "EnergyChanged": lambda self, data: self.tell(
        "counters", data["player"], target=data["player"], kind="energy", change=data["delta"]
    ),
    "CoinFlipped": lambda self, data: self.tell(
        "chance", data.get("player_id"), result="a won flip" if data.get("won") else "a lost flip"
    ),
    "DieRolled": lambda self, data: self.tell("chance", data.get("player_id"), result=str(data.get("result"))),
}
