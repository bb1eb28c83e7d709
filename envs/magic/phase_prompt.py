"""One of the engine's prompts, with what it takes to put it in our words."""

import json
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from liarsarena.core.moves import Move
from liarsarena.envs.magic.ledger import Ledger
from liarsarena.envs.magic.phase_engine import Game, Json
from liarsarena.envs.magic.phase_words import own_text, plain, words
from liarsarena.envs.magic.questions import Option, Question, player_id

PASS, CANCEL = {"type": "PassPriority"}, {"type": "CancelCast"}
_OBJECT_FIELDS = {"Object", "cards", "keep", "target", "partner", "creature", "source", "card", "kept", "pile_a"}
_OBJECT_FIELDS |= {"creature_to_return", "hand_object", "choices", "creature_ids"}


def action(kind: str, **data: Any) -> Json:
    return {"type": kind, "data": data}


@dataclass(frozen=True, slots=True)
class Prompt:
    game: Game
    ledger: Ledger
    kind: str
    data: Json
    seat: int
    draft: tuple[Any, ...]

    def ask(self, text: str, options: Iterable[Option]) -> Question:
        return Question(self.seat, text, tuple(options))

    def listed(self, *kinds: str) -> list[Json]:
        return [entry for entry in self.game.listed() if entry["type"] in kinds]

    def card(self, number: int) -> Json:
        return self.game.object(number) or {}

    def in_order(self, numbers: Iterable[int]) -> list[int]:
        """By our ids: the engine's own order would give its numbers away."""
        return sorted(numbers, key=self.ledger.ids.__getitem__)

    def likeness(self, number: int) -> Hashable:
        """Equal for copies of a card in one hand or library, between which there is nothing to choose."""
        card = self.card(number)
        if card.get("zone") in ("Hand", "Library") and not card.get("casting_permissions"):
            return card["zone"], card["owner"], card["name"]
        return number

    def id(self, number: int) -> str:
        return self.ledger.id(number)

    def label(self, number: int) -> str:
        if number not in self.ledger.ids:
            return "an object that is gone"
        known = self.ledger.knows(self.seat, number)
        return self.ledger.label(number) if known else f"{self.id(number)} (face down)"

    def player(self, seat: int) -> tuple[str, str]:
        """A player's id and label."""
        return player_id(seat, self.seat), "yourself" if seat == self.seat else "your opponent"

    def target(self, target: Json) -> tuple[str, str]:
        """The id and label of a player or an object."""
        if "Player" in target:
            return self.player(target["Player"])
        number = target["Object"]
        side = "yours" if self.card(number).get("controller") == self.seat else "your opponent's"
        return self.id(number), f"{self.label(number)} ({side})" if self.card(number) else self.label(number)

    @property
    def source(self) -> int | None:
        """The object whose spell or ability is asking."""
        data = self.data
        found = (data.get("pending_cast") or {}).get("object_id", data.get("source_id", data.get("object_id")))
        return found if found in self.ledger.ids and self.ledger.knows(self.seat, found) else None

    def about(self, text: str) -> str:
        """`text`, with the source and the ability that it comes from."""
        if (source := self.source) is None:
            return f"{text}, for {self.ledger.resolving}." if self.ledger.resolving else f"{text}."
        ability = (self.data.get("pending_cast") or {}).get("ability") or self.data
        description = own_text(ability.get("description"), self.ledger.names[source])
        return f"{text}, for {self.label(source)}{f': {description}' if description else '.'}"

    def key(self, entry: Json) -> Hashable:
        """Equal for actions between which there is nothing to choose."""
        fields = [self.likeness(value) if is_object else value for _, value, is_object in leaves(entry.get("data"))]
        return entry["type"], json.dumps(fields)

    def as_listed(self, entry: Json, name: str = "", label: str = "") -> Option:
        """An action as the engine lists it, with our ids for its numbers."""
        objects, labels = [], []
        for field, value, is_object in leaves(entry.get("data")):
            if is_object and value in self.ledger.ids:
                id, text = self.id(value), self.label(value)
            elif field in ("Player", "player", "opponent") and value in (0, 1):
                id, text = self.player(value)
            else:
                id = ("yes" if value else "no") if isinstance(value, bool) else plain(value)
                text = id if field in ("type", "data", "choice") else f"{words(field)}: {id}"
            objects.append(id)
            labels.append(text)
        name = name or words(entry["type"]).replace(" ", "_")
        label = label or " ".join(filter(None, [name.replace("_", " "), ", ".join(labels)]))
        return Option(Move(name, objects=tuple(objects), label=label), (entry,), key=self.key(entry))


def leaves(value: Any, field: str = "") -> Iterator[tuple[str, Any, bool]]:
    """Each plain value in an action, with its field and whether it is an object's number."""
    if isinstance(value, dict):
        for name, part in sorted(value.items()):
            if name not in ("card_id", "payment_mode", "incarnation"):
                yield from leaves(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from leaves(part, field)
    elif value is not None:
        yield field, value, type(value) is int and (field in _OBJECT_FIELDS or field.endswith(("_id", "_ids")))
