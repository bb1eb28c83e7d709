"""Plays a move in the engine and writes it down, with all that the engine has no event for."""

from collections.abc import Iterator

from liarsarena.core.events import Event
from liarsarena.envs.magic.ledger import UNSEEN
from liarsarena.envs.magic.phase_ending import keep_final_table
from liarsarena.envs.magic.phase_engine import AMEND, Json
from liarsarena.envs.magic.phase_events import COMBAT, Translator
from liarsarena.envs.magic.phase_words import symbol, titles

_TITLES = {"MonarchChanged", "InitiativeTaken", "DayNightChanged", "CityBlessingGained", "EmblemCreated"}
_LOOKS = {"Dig", "Reveal", "RevealHand", "LookAtTop"}
_QUIET = {"PriorityPassed", "PhaseChanged"}


class Scribe(Translator):
    """Writes down one move, which may be several of the engine's actions."""

    _chose_mana = _is_eventful = False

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
        if prompt["type"] == "Priority":
            self.ledger.resolving = ""
        elif prompt["type"] == "ScryChoice":
            kept, seen = len(action["data"]["cards"]), len(prompt["data"]["cards"])
            self.tell("choose", seat, text=f"scry {kept} to the top and {seen - kept} to the bottom")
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
        if kind == "MulliganDecision" and action["data"]["choice"]["type"] == "Mulligan":
            # Its own event says that the hand is shuffled away, and the engine does not call the new one drawn.
            self.events = [event for event in self.events if event.kind not in ("move", "shuffle")]
            self.tell("draw", seat, count=len(game.player(seat)["hand"]))
        if prompt["type"] == "SearchChoice":  # A card that was found and is still in the library was put on top.
            self.show(seat, [number for number in action["data"]["cards"] if self._zone(number) == "Library"])
        self._settle(events)
        if floating and not self._chose_mana:
            self._note_spending(seat, floating)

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
        if self._step in COMBAT and (entered or effects & {"RemoveFromCombat", "GainControl", "Regenerate"}):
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


def _targets(ability: Json | None) -> Iterator[Json]:
    while ability:
        yield from ability.get("targets", ())
        ability = ability.get("sub_ability")
