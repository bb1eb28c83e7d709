"""The adapter. The rest of the library knows the engine only as a `Duel`, and the `phase_` modules not at all."""

import copy
from collections.abc import Hashable, Sequence
from typing import Any, Self

from liarsarena.core.events import ROUND_START, Event
from liarsarena.envs.magic.ledger import Ledger
from liarsarena.envs.magic.phase_choices import PASS_PRIORITY, question
from liarsarena.envs.magic.phase_engine import (
    Game,
    Json,
    Pool,
    Refused,
    check_cards,
    engine_version,
    load_pool,
    require_engine,
)
from liarsarena.envs.magic.phase_forms import steps_to
from liarsarena.envs.magic.phase_log import Scribe
from liarsarena.envs.magic.phase_prompt import Prompt, leaves
from liarsarena.envs.magic.phase_redeal import redeal
from liarsarena.envs.magic.phase_selection import candidates
from liarsarena.envs.magic.phase_table import Onlooker
from liarsarena.envs.magic.phase_words import STEP_OF, words
from liarsarena.envs.magic.questions import Option, Question, Stuck
from liarsarena.envs.magic.settings import Deck
from liarsarena.envs.magic.view import Table

__all__ = ["LEVELS", "PASS_PRIORITY", "Duel", "Pool", "check_cards", "load_pool", "require_engine"]

LEVELS = {"easy": "Easy", "medium": "Medium", "hard": "Hard"}
_REARRANGING = ("ScryChoice", "SurveilChoice", "DigChoice", "SearchChoice")


class Duel:
    """One game: `question` says who must choose and among what, and `play` takes one of its options."""

    def __init__(self, pool: Pool, decks: Sequence[Deck], seed: int, first_player: int, full_control: bool) -> None:
        self._game = Game.start(pool, [deck.cards for deck in decks], seed, first_player)
        self._ledger, self._decks, self._full_control = Ledger(), [deck.name for deck in decks], full_control
        self._ledger.active = first_player
        self.turn, self._told_step = 1, "Untap"
        self._draft: tuple[Any, ...] = ()
        self._dead_ends: frozenset[Hashable] = frozenset()
        """Keys of options that the engine listed here, but could not carry out."""
        self._begun: Hashable = None
        """The key of the latest option taken with priority."""
        self._findable: frozenset[str] = frozenset()
        self._question: Question | None = None
        self._tables: dict[int, Table] = {}

    def open(self) -> list[Event]:
        scribe, first = self._scribe(), self._ledger.active
        scribe.events.append(Event(ROUND_START, 1, first, {}))
        scribe.tell("setup", first, decks=self._decks.copy(), engine=engine_version())
        scribe.deal()
        return scribe.finish()

    @property
    def active(self) -> int:
        return self._ledger.active

    @property
    def step(self) -> str:
        return STEP_OF[self._game.live.phase]

    @property
    def is_over(self) -> bool:
        return self._game.prompt()["type"] == "GameOver"

    @property
    def winner(self) -> int | None:
        return self._game.prompt()["data"].get("winner")

    @property
    def is_settled(self) -> bool:
        """Whether nothing is left to resolve: no spell, no choice and no combat."""
        is_fighting = self._ledger.attackers and self.step != "end of combat"
        return self.is_over or (self.priority is not None and not self._ledger.stack and not is_fighting)

    @property
    def priority(self) -> int | None:
        """The seat that may simply pass, which is quicker to learn than all that it may do."""
        waiting = self._game.prompt()
        return waiting["data"]["player"] if waiting["type"] == "Priority" and not self._draft else None

    def table(self, seat: int) -> Table:
        if seat not in self._tables:
            self._tables[seat] = Onlooker(self._game, self._ledger, seat).table(self._decks)
        return self._tables[seat]

    def question(self) -> Question:
        if self._question is None:
            prompt = self._prompt()
            asked = question(prompt, self._full_control)
            if self._dead_ends:
                asked = asked._replace(options=tuple(o for o in asked.options if _mark(o) not in self._dead_ends))
            if not asked.options:
                raise Stuck(f"the engine offers no answer to its prompt '{words(prompt.kind)}'")
            self._question = asked
        return self._question

    def play(self, option: Option) -> list[Event]:
        seat, scribe = self._prompt().seat, self._scribe()
        if self.priority is not None:
            self._begun = _mark(option)
        self._question, self._draft = None, option.draft
        if option.key == "cancel":
            self._dead_ends |= {self._begun}
        if not option.actions:
            return []
        self._tables = {}
        if option.announcement:
            self._announce(scribe, seat, *option.announcement)
        for index, action in enumerate(option.actions):
            try:
                scribe.apply(seat, action)
            except Refused as refusal:
                if not index:
                    scribe.events.clear()
                    scribe.told_step = self._told_step
                scribe.tell("refused", seat, private=True, move=option.move.label, reason=str(refusal))
                self._dead_ends |= {_mark(option)}
                break
        else:
            if option.move.name == "pass" or any(e.kind in ("cast", "activate", "play_land") for e in scribe.events):
                self._dead_ends = frozenset()
        self._look(scribe)
        self.turn, self._told_step = scribe.turn, scribe.told_step
        return scribe.finish()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._game, twin._ledger, twin._tables = self._game.copy(), self._ledger.copy(), self._tables.copy()
        return twin

    def redeal(self, seat: int, seed: int) -> None:
        """Deal afresh all that `seat` has not seen, and forget what its opponent was in the middle of choosing."""
        if self.is_over or self._prompt().seat != seat:
            self._draft, self._dead_ends, self._begun = (), frozenset(), None
        redeal(self._game, self._ledger, seat, seed, self._findable)
        self._question, self._tables = None, {}

    def advice(self, level: str, seed: int) -> Option:
        """The option that the engine's AI takes. It is asked about a redealt game, so it sees no hidden card."""
        asked, prompt = self.question(), self._prompt()
        if asked.options[0].move.name in ("pay", "spend", "auto_pay", "cancel"):
            return asked.options[0]
        guess = self.copy()
        guess.redeal(asked.seat, seed)
        entry = guess._game.suggestion(asked.seat, LEVELS[level])
        by_key = {option.key: option for option in asked.options}
        if entry is None:
            return asked.options[0]
        if prompt.key(entry) in by_key:
            return by_key[prompt.key(entry)]
        steps = list(steps_to(prompt, entry))
        for pick in self._draft:
            if pick.key in steps:
                steps.remove(pick.key)
        return next((by_key[key] for key in (frozenset(steps), *steps) if key in by_key), asked.options[0])

    def _scribe(self) -> Scribe:
        return Scribe(self._game, self._ledger, self.turn, self._told_step)

    def _prompt(self) -> Prompt:
        waiting = self._game.prompt()
        data: Json = waiting.get("data") or {}
        pending = data.get("pending")
        seat = pending[0]["player"] if isinstance(pending, list) else data.get("player")
        seat = self._game.live.priority_player() if seat is None else seat
        return Prompt(self._game, self._ledger, waiting["type"], data, seat, self._draft)

    def _announce(self, scribe: Scribe, seat: int, kind: str, data: Json) -> None:
        scribe.tell(kind, seat, **data)
        stack = self._ledger.stack
        for number in self._ledger.announced if kind == "choose" else ():
            stack[number] = stack[number]._replace(notes=(*stack[number].notes, data["text"]))

    def _look(self, scribe: Scribe) -> None:
        """Show the player who is asked next the hidden cards that the prompt is about."""
        self._findable = frozenset()
        if self._game.prompt()["type"] in ("Priority", "GameOver", "DeclareAttackers", "ManaPayment"):
            return
        prompt, ledger = self._prompt(), self._ledger
        cards = [number for number in prompt.data.get("cards", ()) if isinstance(number, int)]
        if prompt.kind == "SearchChoice":
            self._findable = frozenset(prompt.card(number)["name"] for number in cards)
            ledger.searched = prompt.data.get("library_owner", prompt.seat)
            library = self._game.player(ledger.searched or 0)["library"]
            ledger.lose(library)
            scribe.show(prompt.seat, sorted(library, key=lambda number: prompt.card(number)["name"]), quietly=True)
        elif prompt.kind in _REARRANGING:
            ledger.seen[1 - prompt.seat].difference_update(cards)
        named = [
            value for entry in self._game.listed() for _, value, is_object in leaves(entry.get("data")) if is_object
        ]
        scribe.show(
            prompt.seat,
            [n for n in (*cards, *candidates(prompt), *named) if prompt.card(n).get("zone") in ("Hand", "Library")],
        )


def _mark(option: Option) -> Hashable:
    return option.move if option.key in (None, "done") else option.key
