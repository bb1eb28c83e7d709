"""Turns the engine's events into ours, and keeps the ledger in step. Only what is named here gets through."""

from collections.abc import Iterable, Iterator
from typing import Any

from liarsarena.core.events import ROUND_END, ROUND_START, Event, decision_event
from liarsarena.core.moves import Choice, Move
from liarsarena.core.view import seat_names
from liarsarena.envs.magic.ledger import UNSEEN, Ledger, Pending
from liarsarena.envs.magic.phase_ending import keep_final_table
from liarsarena.envs.magic.phase_engine import AMEND, Game, Json
from liarsarena.envs.magic.phase_words import STEP_OF, counter_name, own_text, plain, symbol, titles

SEATS = seat_names(2)
_QUIET = {"PriorityPassed", "PhaseChanged"}
_CAUSES = {"PermanentSacrificed": "sacrificed", "Discarded": "discarded", "Milled": "milled"}
_CAUSES |= {"CreatureDestroyed": "destroyed"}
_TITLES = {"MonarchChanged", "InitiativeTaken", "DayNightChanged", "CityBlessingGained", "EmblemCreated"}
_LOOKS = {"Dig", "Reveal", "RevealHand", "LookAtTop"}
_COMBAT = {"DeclareAttackers", "DeclareBlockers", "CombatDamage", "EndCombat"}


class Scribe:
    """Writes down one move. `events` holds the result."""

    def __init__(self, game: Game, ledger: Ledger, turn: int, told_step: str) -> None:
        self.game, self.ledger, self.turn, self.told_step = game, ledger, turn, told_step
        self.events: list[Event] = []
        self._step = game.live.phase
        self._shuffled: set[int] = set()
        self._moves: dict[int, Json] = {}
        self._chosen_targets = self._chose_color = self._chose_mana = self._is_eventful = False
        self._paid_for: dict[int, list[str]] = {}
        self._activated: set[int] = set()

    def tell(self, kind: str, seat: int | None, /, private: bool = False, **data: Any) -> None:
        # A step is told only if something is seen to happen in it, since passing is never told.
        if not private and self._step != self.told_step:
            self.told_step = self._step
            self.events.append(Event("step", self.turn, None, {"step": STEP_OF[self._step]}))
        self.events.append(Event(kind, self.turn, seat, data, (seat or 0,) if private else None))

    def deal(self) -> None:
        """The opening hands."""
        for seat in range(2):
            player = self.game.player(seat)
            self.ledger.hidden.update(player["library"], player["hand"])
            self.tell("draw", seat, count=len(player["hand"]))
            self.show(seat, player["hand"])

    def apply(self, seat: int, action: Json) -> None:
        game, kind = self.game, action["type"]
        if kind in (AMEND, "SpendPoolMana"):
            self._chose_mana = kind != AMEND
            game.apply(seat, action)
            return
        prompt, before = game.prompt(), [game.player(owner)["library"] for owner in range(2)]
        floating = game.player(seat)["mana_pool"]["mana"]
        events = game.apply(seat, action)
        if game.prompt()["type"] == "GameOver":
            events = keep_final_table(game, events, before)
        self._chosen_targets = prompt["type"].endswith(("TargetSelection", "Retarget", "RetargetChoice"))
        self._chose_color = kind == "ChooseManaColor"
        if kind == "ActivateAbility":
            self._activated.add(action["data"]["source_id"])
        if kind == "PassPriority" and prompt["type"] == "Priority" and all(e["type"] in _QUIET for e in events):
            self._translate(events)
            return
        self._is_eventful = True
        self._shuffled = {owner for owner in range(2) if self._was_shuffled(owner, before[owner], events)}
        for owner in self._shuffled:
            self.ledger.lose(before[owner])
        self.ledger.searched = None
        self._translate(events)
        for owner in sorted(self._shuffled):
            self.ledger.lose(game.player(owner)["library"])
            self.tell("shuffle", owner)
        if prompt["type"] == "SearchChoice":  # A card that was found and is still in the library was put on top.
            self.show(seat, [number for number in action["data"]["cards"] if self._zone(number) == "Library"])
        self._settle(events)
        if floating and not self._chose_mana:
            self._note_spending(seat, floating)

    def show(self, seat: int, numbers: Iterable[int], quietly: bool = False) -> None:
        """Let a seat see hidden cards."""
        ledger = self.ledger
        for number in numbers:
            if number in ledger.seen[seat] or (card := self.game.object(number)) is None:
                continue
            if number not in ledger.ids:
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

    def _zone(self, number: int) -> str | None:
        return (self.game.object(number) or {}).get("zone")

    def _was_shuffled(self, owner: int, before: list[int], events: list[Json]) -> bool:
        if self.ledger.searched == owner:
            return True
        notice = {"player_id": owner, "action": "ShuffledLibrary"}
        if any(e["type"] == "PlayerPerformedAction" and notice.items() <= e["data"].items() for e in events):
            return True
        # Some shuffles, such as a mulligan's, have no event. Cards that nobody has seen then change their order.
        after = self.game.player(owner)["library"]
        if after == before[len(before) - len(after) :]:
            return False
        moved = {event["data"]["object_id"] for event in events if event["type"] == "ZoneChanged"}
        still = set(before).intersection(after) - moved - self.ledger.ids.keys()
        return [card for card in before if card in still] != [card for card in after if card in still]

    def _translate(self, events: list[Json]) -> None:
        for event in events:
            kind, data = event["type"], event.get("data") or {}
            if kind in _CAUSES and data["object_id"] in self._moves:
                self._moves[data["object_id"]]["how"] = _CAUSES[kind]
            elif kind in _HANDLERS:
                _HANDLERS[kind](self, data)

    def _settle(self, events: list[Json]) -> None:
        """Catch up with what the engine has no event for."""
        game, ledger = self.game, self.ledger
        self._follow_stack()
        effects = {event["data"]["kind"] for event in events if event["type"] == "EffectResolved"}
        kinds = {event["type"] for event in events}
        if effects & _LOOKS and (state := game.state()).get("private_look_ids"):
            self.show(state["private_look_player"], state["private_look_ids"])
        if "CreateEmblem" in effects or kinds & _TITLES:
            ledger.titles = tuple(tuple(titles(game.state(), seat)) for seat in range(2))
        entered = any(e["type"] == "ZoneChanged" and e["data"]["to"] == "Battlefield" for e in events)
        if self._step in _COMBAT and (entered or effects & {"RemoveFromCombat", "GainControl", "Regenerate"}):
            attackers = (game.state()["combat"] or {}).get("attackers", ())
            ledger.attackers = {entry["object_id"]: self._defender(entry["attack_target"]) for entry in attackers}
        for seat in range(2):
            player = game.player(seat)
            if player["can_look_at_top_of_library"]:
                self.show(seat, player["library"][:1])
            self.show(seat, player["hand"])

    def _follow_stack(self) -> None:
        ledger = self.ledger
        entries = {entry["id"]: entry for entry in self.game.zone("stack")}
        for number in sorted(ledger.announced - entries.keys()):  # The spell was taken back.
            ledger.announced.remove(number)
            ledger.issue(number, ledger.names.get(number, UNSEEN))
            if self._zone(number) in ("Hand", "Library"):
                ledger.hidden.add(number)
                for cards in ledger.seen:
                    cards.add(number)
        for number, entry in entries.items():
            if number not in ledger.stack:
                self._pushed({"object_id": number, "is_late": True})
            if not ledger.stack[number].targets:
                targets = dict.fromkeys(map(self._thing, _targets(entry["kind"].get("data", {}).get("ability"))))
                ledger.stack[number] = ledger.stack[number]._replace(targets=tuple(targets))
        ledger.stack = {number: ledger.stack[number] for number in entries}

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
        if (source, to) != ("Library", "Hand"):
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
        told = self._moves.get(data["object_id"])
        if told and told["from"] == "hand":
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
        text = own_text(text, name) or plain(details.get("ability", {}).get("effect", {}).get("type", "keyword"))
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
            self._forced(seat, "target", [SEATS[target] if isinstance(target, int) else target.split()[0]])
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

    def _note_spending(self, seat: int, floating: list[Json]) -> None:
        """The engine chose which mana to spend, if it left another kind."""
        left = self.game.player(seat)["mana_pool"]["mana"]
        spent = [symbol(unit["color"]) for unit in floating if unit not in left]
        if any(symbol(unit["color"]) != mana for unit in left for mana in spent):
            self._forced(seat, "spend", spent)

    def _tell_sizes(self) -> None:
        sizes = {
            self.ledger.public(card["id"]): f"{card['power']}/{card['toughness']}"
            for card in self.game.zone("battlefield")
            if "Creature" in card["card_types"]["core_types"]
        }
        ceased = self.ledger.sizes.keys() & {self.ledger.public(card["id"]) for card in self.game.zone("battlefield")}
        news = dict.fromkeys(sorted(ceased), "") | sizes
        if changed := [card for card in news if news[card] != self.ledger.sizes.get(card)]:
            self.tell("size", None, cards=changed, sizes=[news[card] for card in changed])
        self.ledger.sizes = sizes

    def finish(self) -> list[Event]:
        """The events, with new sizes of creatures and a forced decision for whatever the engine tapped by itself."""
        if self._is_eventful:
            self._tell_sizes()
        for seat, sources in self._paid_for.items():
            self._forced(seat, "pay", sources)
        return self.events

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
            blockers = [blocker for blocker, blocked in ledger.blocks if blocked == attacker]
            seat = (self.game.object(blockers[0]) or {}).get("controller")
            self.tell("block", seat, target=ledger.public(attacker), cards=list(map(ledger.public, blockers)))

    def _phase_changed(self, data: Json) -> None:
        self._step = data["phase"]
        if self._step not in _COMBAT:
            self.ledger.attackers, self.ledger.blocks = {}, []

    def _turn_started(self, data: Json) -> None:
        if data["turn_number"] != self.turn:
            self.events.append(Event(ROUND_END, self.turn, None, {"rewards": [0, 0]}))
            self.turn, self.told_step, self._step = data["turn_number"], "Untap", "Untap"
            self.ledger.active = data["player_id"]
            self.events.append(Event(ROUND_START, self.turn, data["player_id"], {}))

    def _about(self, kind: str, data: Json) -> None:
        self.tell(kind, data.get("controller"), card=self.ledger.public(data["object_id"]))

    def _resolved(self, data: Json) -> None:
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


_HANDLERS: dict[str, Any] = {
    "ZoneChanged": Scribe._zone_changed,
    "LandPlayed": Scribe._land_played,
    "StackPushed": Scribe._pushed,
    "StackResolved": Scribe._resolved,
    "BecomesTarget": Scribe._targeted,
    "ManaAdded": Scribe._mana_added,
    "TappedForMana": Scribe._tapped_for_mana,
    "CardsRevealed": Scribe._revealed,
    "AttackersDeclared": Scribe._attacked,
    "BlockersDeclared": Scribe._blocked,
    "PhaseChanged": Scribe._phase_changed,
    "TurnStarted": Scribe._turn_started,
    "PermanentTapped": Scribe._tapped,
    "PermanentUntapped": Scribe._untapped,
    "DamageDealt": Scribe._damaged,
    "PlayerPerformedAction": Scribe._acted,
    "SpellCast": lambda scribe, data: scribe._about("cast", data),
    "SpellCountered": lambda scribe, data: scribe._about("counter", data),
    "Transformed": lambda scribe, data: scribe._about("transform", data),
    "CounterAdded": lambda scribe, data: scribe._counters(data, 1),
    "CounterRemoved": lambda scribe, data: scribe._counters(data, -1),
    "DamagePrevented": lambda scribe, data: scribe.tell("prevent", None, amount=data["amount"]),
    "LifeChanged": lambda scribe, data: scribe.tell(
        "life", data["player_id"], life=data["new_total"], change=data["amount"]
    ),
    "EnergyChanged": lambda scribe, data: scribe.tell(
        "counters", data["player"], target=data["player"], kind="energy", change=data["delta"]
    ),
    "CoinFlipped": lambda scribe, data: scribe.tell(
        "chance", data.get("player_id"), result="a won flip" if data.get("won") else "a lost flip"
    ),
    "DieRolled": lambda scribe, data: scribe.tell("chance", data.get("player_id"), result=str(data.get("result"))),
}


def _targets(ability: Json | None) -> Iterator[Json]:
    while ability:
        yield from ability.get("targets", ())
        ability = ability.get("sub_ability")
