"""Our own ids for the engine's objects, and who has seen which hidden card.

The engine's numbers last across zones, so a player who saw them could follow a card through a shuffle.
"""

import copy
from collections.abc import Iterable
from typing import NamedTuple, Self

UNSEEN = "a card"


class Pending(NamedTuple):
    """A spell or ability as it was put on the stack. Its source and targets may have gone since."""

    name: str
    targets: tuple[str | int, ...] = ()
    notes: tuple[str, ...] = ()


class Ledger:
    """Objects go by their engine numbers. How many ids are issued never depends on anything hidden."""

    def __init__(self) -> None:
        self.ids: dict[int, int] = {}
        self.names: dict[int, str] = {}
        self.hidden: set[int] = set()
        """Cards in a hand or a library, or face down in exile."""
        self.seen: list[set[int]] = [set(), set()]
        """By seat, those of them that it knows."""
        self.searched: int | None = None
        """The owner of a library that is being searched, which shows its cards but not their order."""
        self.stack: dict[int, Pending] = {}
        self.announced: set[int] = set()
        """Spells that are being cast, which the engine has yet to move to the stack."""
        self.attackers: dict[int, int | str] = {}
        self.blocks: list[tuple[int, int]] = []
        self.blocked: set[int] = set()
        """An attacker stays blocked when its blockers have gone."""
        self.resolving = ""
        """What has just left the stack, and so is behind the choices that follow."""
        self.sizes: dict[str, str] = {}
        """By label, each creature's power and toughness as last told."""
        self.titles: tuple[tuple[str, ...], ...] = ((), ())
        self.active = 0
        self.issued = 0

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        twin.seen = [cards.copy() for cards in self.seen]
        return twin

    def issue(self, number: int, name: str) -> None:
        self.issued += 1
        self.ids[number], self.names[number] = self.issued, name

    def id(self, number: int) -> str:
        return f"@{self.ids[number]}"

    def label(self, number: int) -> str:
        """For a seat that may know the object."""
        return f"@{self.ids[number]} {self.names[number]}"

    def public(self, number: int) -> str:
        """For both seats."""
        return UNSEEN if number in self.hidden or number not in self.ids else self.label(number)

    def knows(self, seat: int, number: int) -> bool:
        return number not in self.hidden or number in self.seen[seat]

    def lose(self, numbers: Iterable[int]) -> None:
        """Nobody knows where these library cards are any more."""
        for number in numbers:
            self.ids.pop(number, None)
            self.names.pop(number, None)
            for cards in self.seen:
                cards.discard(number)

    def uncover(self, number: int, name: str) -> None:
        """The card becomes a new object in plain sight."""
        self.hidden.discard(number)
        for cards in self.seen:
            cards.discard(number)
        self.issue(number, name)

    def leave_hand(self, number: int, owner: int, hand: Iterable[int], name: str | None) -> None:
        """What the opponent knows of a hand, after a card leaves it: by `name` if shown, and else in secret."""
        seen = self.seen[1 - owner]
        held = sorted(seen.intersection(hand) - {number}, key=self.ids.__getitem__)
        if name is None:
            seen.difference_update(held, [number])
        elif number not in seen:  # Copies look alike, so the one that was known may be the one that left.
            seen.difference_update([other for other in held if self.names[other] == name][:1])
