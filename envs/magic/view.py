"""What one seat may know of a game of Magic."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from liarsarena.core.events import Event
from liarsarena.core.text import printable
from liarsarena.core.view import View
from liarsarena.envs.magic.events import narrate

STEPS = (
    "untap", "upkeep", "draw", "first main", "beginning of combat", "declare attackers", "declare blockers",
    "combat damage", "end of combat", "second main", "end", "cleanup",
)  # fmt: skip
MAIN_PHASES = ("first main", "second main")
RECENT_EVENTS = 40


class Card(NamedTuple):
    """A card, token, spell or ability as it is now."""

    id: str
    """Such as `@12`, and new in each zone. Empty for a card that the seat cannot point at."""
    name: str
    text: str
    """All that is printed on it."""
    controller: int
    types: tuple[str, ...] = ()
    mana_value: int = 0
    power: int | None = None
    toughness: int | None = None
    keywords: tuple[str, ...] = ()
    tapped: bool = False
    summoning_sick: bool = False
    damage: int = 0
    counters: tuple[tuple[str, int], ...] = ()
    attacking: str | int | None = None
    """A seat, or the id of a permanent."""
    blocking: tuple[str, ...] = ()
    targets: tuple[str | int, ...] = ()
    notes: tuple[str, ...] = ()
    """All else: what it is attached to, what was chosen for it, abilities that it was given."""

    @property
    def is_mere_land(self) -> bool:
        return "Land" in self.types and "Creature" not in self.types

    def line(self, names: Sequence[str]) -> str:
        def called(thing: str | int) -> str:
            return names[thing] if isinstance(thing, int) else thing

        facts = [
            self.power is not None and f"{self.power}/{self.toughness}",
            *self.keywords,
            self.tapped and "tapped",
            self.summoning_sick and "summoning sick",
            self.damage and f"{self.damage} damage",
            *(f"{count} {kind} counter{'s' * (count != 1)}" for kind, count in self.counters),
            self.attacking is not None and f"attacking {called(self.attacking)}",
            self.blocking and f"blocking {' and '.join(self.blocking)}",
            self.targets and f"targeting {' and '.join(map(called, self.targets))}",
            *self.notes,
        ]
        state = ", ".join(map(str, filter(None, facts)))
        return " ".join(filter(None, [self.id, self.name, state and f"({state})"]))


class Side(NamedTuple):
    """One player's part of the table."""

    deck: str
    life: int
    counters: tuple[tuple[str, int], ...]
    mana: str
    """Unspent, such as `{R}{R}`."""
    lands_played: int
    hand_size: int
    library_size: int
    hand: tuple[Card, ...]
    """Of the opponent's hand, only what the seat has been shown."""
    library_top: tuple[Card, ...]
    """The top cards, from the top down, as far as the seat knows them."""
    library_rest: tuple[Card, ...]
    """Other cards that the seat has seen there since the last shuffle, by name."""
    battlefield: tuple[Card, ...]
    graveyard: tuple[Card, ...]
    exile: tuple[Card, ...]
    notes: tuple[str, ...]
    """Emblems and titles, such as the monarch's."""

    def lines(self, names: Sequence[str]) -> Iterator[str]:
        def listed(cards: Sequence[Card]) -> str:
            return ", ".join(card.line(names) for card in cards) or "empty"

        marks = "".join(f", {count} {kind}" for kind, count in self.counters)
        yield f"Life {self.life}{marks}. Mana pool: {self.mana or 'empty'}. Lands played this turn: {self.lands_played}"
        yield from self.notes
        unseen = self.hand_size - len(self.hand)
        parts = [listed(self.hand)] * bool(self.hand or not unseen) + [f"{unseen} hidden"] * bool(unseen)
        yield f"Hand ({self.hand_size}): {', and '.join(parts)}"
        yield f"Library: {self.library_size} cards"
        if self.library_top:
            yield f"  From the top: {listed(self.library_top)}"
        if self.library_rest:
            rest = Counter(card.name for card in self.library_rest)
            yield f"  Also seen in it: {', '.join(f'{count} {name}' for name, count in rest.items())}"
        lands = [card for card in self.battlefield if card.is_mere_land]
        yield f"Battlefield:{'' if self.battlefield else ' empty'}"
        if lands:
            yield f"  Lands: {listed(lands)}"
        yield from (f"  {card.line(names)}" for card in self.battlefield if card not in lands)
        yield f"Graveyard: {listed(self.graveyard)}"
        yield f"Exile: {listed(self.exile)}"


class Table(NamedTuple):
    active: int
    step: str
    sides: tuple[Side, ...]
    stack: tuple[Card, ...]
    """From the top down."""

    def cards(self) -> Iterator[Card]:
        yield from self.stack
        for side in self.sides:
            for zone in (side.battlefield, side.hand, side.library_top, side.library_rest, side.graveyard, side.exile):
                yield from zone

    def lines(self, seat: int, names: Sequence[str]) -> Iterator[str]:
        for index in (1 - seat, seat):
            side = self.sides[index]
            yield f"{names[index]} ({'you' if index == seat else 'your opponent'}), playing {side.deck}:"
            yield from (f"  {line}" for line in side.lines(names))
            yield ""
        yield f"Stack{', from the top:' if self.stack else ': empty'}"
        yield from (f"  {card.line(names)}, controlled by {names[card.controller]}" for card in self.stack)


@dataclass(frozen=True, slots=True)
class MagicView(View):
    table: Table
    question: str
    """What this seat is being asked, with its answer so far. Empty when it is not to act."""
    last_turn: tuple[Event, ...]

    @property
    def me(self) -> Side:
        return self.table.sides[self.seat]

    @property
    def opponent(self) -> Side:
        return self.table.sides[1 - self.seat]

    def text(self, names: Sequence[str]) -> str:
        table, events = self.table, (*self.last_turn, *self.history)
        is_opening = (self.round, table.step) == (1, "untap")
        moment = "opening hands" if is_opening else f"turn {self.round} ({names[table.active]}'s), {table.step} step"
        lines = [
            f"Magic: The Gathering, {moment}. You are {names[self.seat]}.",
            "",
            *table.lines(self.seat, names),
            "",
            "Card text:",
            *(f"  {text}" for text in sorted({card.text for card in table.cards()} - {""})),
            "",
            f"Recent events{' (the log has the earlier ones)' * (len(events) > RECENT_EVENTS)}:",
            *(f"  {narrate(event, names)}" for event in events[-RECENT_EVENTS:]),
        ]
        return "\n".join(map(printable, [*lines, "", self.question] if self.question else lines))
