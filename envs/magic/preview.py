"""What a move would lead to, played out on a game whose hidden cards have been dealt afresh."""

from collections.abc import Iterator, Sequence

from liarsarena.envs.magic.duel import PASS_PRIORITY, Duel
from liarsarena.envs.magic.events import narrate
from liarsarena.envs.magic.questions import Option, Stuck

MAX_BRANCHES = 12
_MAX_STEPS = 200
_BRANCHING = {"target", "modes", "yes", "no"}
_CAVEAT = (
    "If nobody responds and your opponent declares no more attackers or blockers. Cards that you cannot see are "
    "made up, and say nothing of the real ones."
)


class Preview:
    """Each of the seat's choices of target or mode is followed. Other choices take one option, and X its largest."""

    def __init__(self, seat: int, names: Sequence[str]) -> None:
        self._seat, self._names, self._branches_left = seat, names, MAX_BRANCHES

    def text(self, sample: Duel, option: Option) -> str:
        """`sample` is used up."""
        try:
            return "\n".join([_CAVEAT, *self._follow(sample, option)])
        except Stuck as error:
            return f"There is no preview: {error}."

    def _follow(self, duel: Duel, option: Option) -> Iterator[str]:
        for _ in range(_MAX_STEPS):
            # Private events would name the cards that it draws, which are not the real ones.
            yield from (narrate(event, self._names) for event in duel.play(option) if event.visible_to is None)
            if duel.is_settled:
                break
            if duel.priority is not None:
                option = PASS_PRIORITY
                continue
            seat, _, options, _ = duel.question()
            option = options[-1 if options[0].move.name == "number" else 0]
            if seat != self._seat or len(options) == 1:
                continue
            if self._branches_left and not _BRANCHING.isdisjoint(other.move.name for other in options):
                yield from self._branch(duel, options)
                return
            if option.move.name not in ("done", "choose"):
                yield f"(Suppose that your next move is [{option.move.label}].)"
        yield from self._outcome(duel)

    def _branch(self, duel: Duel, options: tuple[Option, ...]) -> Iterator[str]:
        shown = options[: self._branches_left]
        self._branches_left -= len(shown)
        for option in shown:
            yield f"If your next move is [{option.move.label}]:"
            yield from (f"  {line}" for line in self._follow(duel.copy(), option))
        if len(shown) < len(options):
            yield f"{len(options) - len(shown)} more options can be previewed when you are asked for them."

    def _outcome(self, duel: Duel) -> Iterator[str]:
        if duel.is_over:
            yield "The game is a draw." if duel.winner is None else f"{self._names[duel.winner]} wins the game."
        for name, side in zip(self._names, duel.table(self._seat).sides, strict=True):
            lands = [card for card in side.battlefield if card.is_mere_land]
            others = ", ".join(card.line(self._names) for card in side.battlefield if card not in lands)
            yield (
                f"{name} is left with {side.life} life, {side.hand_size} in hand, "
                f"{sum(not land.tapped for land in lands)} of {len(lands)} lands untapped, "
                f"and {others or 'no other permanents'}."
            )
