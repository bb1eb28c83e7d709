"""The moves open to the seat to act, with their real cards."""

from collections import Counter
from functools import cache
from itertools import combinations

from liarsarena.core.checks import unknown
from liarsarena.core.kernel_state import Array, reader
from liarsarena.core.moves import IllegalMove, Move
from liarsarena.envs.liars_bar.cards import RANKS, false_cards, names_of, parse_card
from liarsarena.envs.liars_bar.state import CHALLENGE, FIRST_PLAY, MAX_PLAY, NOBODY, PASS, PLAYS, STATE

MOVE_NAMES = ("pass", "challenge", "play")
ACTION_NAMES = ("pass", "challenge", *(f"play_{true}_true_{false}_false" for true, false in PLAYS))

_ANSWERS = (Move("pass", id=PASS, label="pass"), Move("challenge", id=CHALLENGE, label="challenge"))
_read = reader(STATE, "actor target claimant seats")


class Turn:
    """Names what is legal, and says why the rest is not."""

    def __init__(self, state: Array) -> None:
        actor, target, claimant, seats = _read(state)
        self._hand, self._target = names_of(seats["hand"].item(actor)), RANKS[target]
        self.moves = _plays(self._hand, self._target) if claimant == NOBODY else _ANSWERS
        """In order of action index. Of the plays that share an index, the one that it makes comes first."""

    def resolve(self, move: Move | int) -> Move:
        if not isinstance(move, Move):
            self._check_stage(MOVE_NAMES[min(move, FIRST_PLAY)])
            for offer in self.moves:
                if offer.id == move:
                    return offer
            raise IllegalMove(f"action {move} ({ACTION_NAMES[move]}) is masked: {self._holding()}")
        if move.name not in MOVE_NAMES:
            raise IllegalMove(unknown("move", move.name, MOVE_NAMES))
        self._check_stage(move.name)
        if move.amount is not None:
            raise IllegalMove(f"{move.name} takes no amount")
        if move.name == "play":
            return self._play(move.objects)
        if move.objects:
            raise IllegalMove(f"{move.name} takes no cards")
        return _ANSWERS[MOVE_NAMES.index(move.name)]

    def _check_stage(self, name: str) -> None:
        if self.moves is _ANSWERS and name == "play":
            raise IllegalMove("cannot play yet: first challenge the last play, or pass")
        if self.moves is not _ANSWERS and name != "play":
            raise IllegalMove(f"cannot {name}: no play awaits an answer, so put down 1 to {MAX_PLAY} cards")

    def _play(self, objects: tuple[str, ...]) -> Move:
        if not isinstance(objects, tuple | list):
            raise IllegalMove(f"a play's objects are a tuple of cards, such as ('Q', 'Joker'), not {objects!r:.40}")
        if not 1 <= len(objects) <= MAX_PLAY:
            raise IllegalMove(f"a play is 1 to {MAX_PLAY} cards, not {len(objects)}")
        try:
            cards = tuple(sorted(map(parse_card, objects), key=RANKS.index))
        except ValueError as error:
            raise IllegalMove(str(error)) from None
        if Counter(cards) - Counter(self._hand):
            raise IllegalMove(f"cannot play {' '.join(cards)}: {self._holding()}")
        return _play(cards, self._target)

    def _holding(self) -> str:
        return f"you hold {' '.join(self._hand)}, and the target is {self._target}"


@cache
def _play(cards: tuple[str, ...], target: str) -> Move:
    false = false_cards(cards, target)
    label = f"play {' '.join(cards)} ({f'{false} false' if false else 'all true'})"
    return Move("play", None, cards, FIRST_PLAY + PLAYS.index((len(cards) - false, false)), label)


@cache
def _plays(hand: tuple[str, ...], target: str) -> tuple[Move, ...]:
    choices = dict.fromkeys(cards for size in range(1, MAX_PLAY + 1) for cards in combinations(hand, size))
    return tuple(sorted((_play(cards, target) for cards in choices), key=lambda move: move.id or 0))
