"""Magic as a PettingZoo environment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Dict

from liarsarena.core.agent import Observation, Tool
from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.env import GameEnv
from liarsarena.core.events import ROUND_END, Event, decision_event
from liarsarena.core.moves import Action, Choice, IllegalMove, Move
from liarsarena.core.seeds import derive_seed
from liarsarena.core.spaces import masked_observations
from liarsarena.envs.magic import events
from liarsarena.envs.magic.cards import RULES_FILE, cached, describe
from liarsarena.envs.magic.comprehensive import read_rules
from liarsarena.envs.magic.duel import LEVELS, PASS_PRIORITY, Duel, load_pool
from liarsarena.envs.magic.observation import HIGH, LAYOUT, NUM_ACTIONS, WIDTH, encode
from liarsarena.envs.magic.passing import PASS_UNTIL, WAIT, Order
from liarsarena.envs.magic.preview import Preview
from liarsarena.envs.magic.questions import Option, Stuck
from liarsarena.envs.magic.rulebook import rulebook
from liarsarena.envs.magic.settings import MagicSettings
from liarsarena.envs.magic.view import MagicView

ASK_ENGINE = "ask_engine"
"""`Move(ASK_ENGINE, objects=(level,))` stands for the listed move that the engine's AI would make."""
MAX_STEPS_A_TURN = 3000
_PAGE = NUM_ACTIONS - 1


class MagicEnv(GameEnv):
    """Magic: The Gathering for two seats. `MagicSettings` lists the keyword arguments."""

    game = "magic"
    settings_type = MagicSettings
    settings: MagicSettings
    option_names = ("first_player", "swap_decks")
    round_name = "turn"
    narrate = staticmethod(events.narrate)
    count_habits = staticmethod(events.count_habits)
    describe_habits = staticmethod(events.describe_habits)
    observation_layout = LAYOUT

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        names = tuple(sorted({name for deck in self.settings.decks for name in deck.cards}))
        self._pool = load_pool(names, self.settings.cards, self.settings.allow_unparsed)
        if self.settings.rules:
            read_rules(Path(self.settings.rules))
        self.card_codes = {name: code for code, name in enumerate(sorted(self._pool.texts), 1)}
        """The number that stands for each card in an observation."""

    @property
    def round(self) -> int:
        return self._turn

    @property
    def num_actions(self) -> int:
        return NUM_ACTIONS

    def rules(self) -> str:
        return rulebook(self.settings)

    def look_up_rules(self, query: str) -> str:
        """The Comprehensive Rules by number, keyword or search; without them, the rules in brief."""
        path = Path(self.settings.rules or cached(RULES_FILE))
        if query.strip() and path.is_file():
            return read_rules(path).look_up(query)
        return super().look_up_rules(query) + "\n\n(The Comprehensive Rules are not installed.)" * (not path.is_file())

    def look_up_card(self, name: str) -> str:
        """Read the whole text of any card, by its name or by an id such as @12."""
        table, name = self._duel.table(self.seat_of(self.agent_selection)), name.strip()
        id, catalog = name.partition(" ")[0], self._pool.catalog
        if faces := catalog.find(name):
            return describe(faces)
        for card in table.cards():
            if (card.id and id == card.id) or name.casefold() == card.name.casefold():
                return card.text or card.line(self.possible_agents)
        raise ValueError(f"you can see no object {id:.20}" if id.startswith("@") else catalog.missing(name))

    def tools(self, names: Sequence[str]) -> dict[str, Tool]:
        return {"card": self.look_up_card}

    def preview(self, action: Action, names: Sequence[str] | None = None) -> str:
        """What would come of a move, through to its resolution. It depends on nothing that the seat cannot know."""
        move, seat, sample = self.resolve(action), self._question.seat, self._duel.copy()
        if move.name == "more":
            return "It lists other moves."
        sample.redeal(seat, derive_seed(self._turn, "preview"))
        return Preview(seat, names or self.possible_agents).text(sample, self._option(move))

    def _observation_space(self) -> Dict:
        return masked_observations(WIDTH, HIGH, NUM_ACTIONS)

    def _begin(self, seed: int, options: Mapping[str, Any]) -> None:
        first = whole_number("first_player", options.get("first_player", derive_seed(seed, "first") % 2), 0, 1)
        if not isinstance(swap := options.get("swap_decks", False), bool):
            raise ValueError(f"swap_decks must be True or False, not {swap!r}")
        decks = self.settings.decks[:: -1 if swap else 1]
        self._open()
        self._duel = Duel(self._pool, decks, derive_seed(seed, "shuffle"), first, self.settings.full_control)
        self._orders: dict[int, Order] = {}
        self._rewards, self._turn, self._steps = (0.0, 0.0), 1, 0
        self._log.add(self._duel.open())
        self._advance()

    def _offer(self) -> tuple[Move, ...]:
        return self._moves

    def _resolve(self, move: Move | int) -> Move:
        if isinstance(move, int):
            if move >= len(self._moves):
                raise IllegalMove(f"action {move} is masked: there are {len(self._moves)} moves")
            return self._moves[move]
        if move.name == ASK_ENGINE:
            move = self._advice(*move.objects[:1])
        is_sized = move.name == PASS_UNTIL.name and self._question.is_priority
        wanted = Move(move.name, 1 if is_sized else move.amount, tuple(move.objects))
        # A move on another page has no index at present.
        found = next((offer for offer in (*self._moves, *self._all_moves()) if offer == wanted), None)
        if found is None:
            listed = "; ".join(str(replace(offer, label="")) for offer in self._moves)
            raise IllegalMove(f"{replace(move, label='')!s:.200} is not legal now. The moves are: {listed}")
        if not is_sized:
            return found
        try:
            return replace(found, amount=whole_number("the step", move.amount, 1, found.max_amount or 1))
        except ValueError as error:
            raise IllegalMove(str(error)) from None

    def _advice(self, level: str = "medium") -> Move:
        if level not in LEVELS:
            raise IllegalMove(unknown("level", level, LEVELS))
        try:
            return self._duel.advice(level, derive_seed(self._turn, "advice")).move
        except Stuck:
            return self._moves[0]

    def _apply(self, move: Move) -> None:
        seat = self._question.seat
        if move.name == "more":
            self._list((self._page + 1) % -(-len(self._all_moves()) // _PAGE))
            self._select(seat)
            return
        if move.name in (WAIT.name, PASS_UNTIL.name):
            self._orders[seat] = Order.given(move, self._turn, self._duel.step)
        self._advance(self._option(move))

    def _option(self, move: Move) -> Option:
        """A standing order begins with a pass."""
        return next((option for option in self._question.options if option.move == move), PASS_PRIORITY)

    def _advance(self, option: Option | None = None) -> None:
        """Take `option`, and then every step that leaves nothing to choose."""
        duel = self._duel
        try:
            while True:
                if option is not None:
                    self._play(option)
                if duel.is_over:
                    return self._end(duel.winner)
                if self._turn > self.settings.max_turns:
                    raise Stuck(f"it has reached its limit of {self.settings.max_turns} turns")
                if self._steps > MAX_STEPS_A_TURN:
                    raise Stuck(f"one turn has taken more than {MAX_STEPS_A_TURN} steps")
                seat, option = duel.priority, PASS_PRIORITY
                if seat is None or not self._keeps_passing(seat):
                    asked = duel.question()
                    if len(asked.options) > 1:
                        break
                    seat, option = asked.seat, asked.options[0]
                self._log.add([decision_event(self._turn, seat, option.move, Choice(option.move, source="forced"))])
        except Stuck as error:
            return self._end(None, str(error))
        self._orders.pop(asked.seat, None)
        self._question = asked
        self._list(0)
        self._select(asked.seat)

    def _play(self, option: Option) -> None:
        news = self._duel.play(option)
        self._log.add(news)
        self._steps = self._steps + 1 if self._duel.turn == self._turn else 0
        self._turn = self._duel.turn
        for event in news if self._orders else ():
            if event.kind in events.HAPPENINGS and event.seat is not None:
                self._orders.pop(1 - event.seat, None)

    def _keeps_passing(self, seat: int) -> bool:
        order = self._orders.get(seat)
        return order is not None and order.holds(self._turn, self._duel.step, self._duel.active == seat)

    def _all_moves(self) -> list[Move]:
        moves = [option.move for option in self._question.options]
        return [*moves, WAIT, PASS_UNTIL] if self._question.is_priority else moves

    def _list(self, page: int) -> None:
        """Number the moves. A list too long for the action space is shown a page at a time."""
        moves, self._page = self._all_moves(), page
        if len(moves) > NUM_ACTIONS:
            more = Move("more", label=f"list other moves: there are {len(moves)}")
            moves = [*moves[page * _PAGE : (page + 1) * _PAGE], more]
        self._moves = tuple(
            Move(move.name, move.amount, move.objects, id, move.label, move.min_amount, move.max_amount)
            for id, move in enumerate(moves)
        )

    def _end(self, winner: int | None, failure: str | None = None) -> None:
        if winner is not None:
            self._rewards = (1.0, -1.0) if winner == 0 else (-1.0, 1.0)
        kind = "truncated" if failure else "tie" if winner is None else "win"
        result = Event(kind, self._turn, winner, {"reason": failure} if failure else {})
        self._log.add([result, Event(ROUND_END, self._turn, None, {"rewards": list(map(int, self._rewards))})])
        for info in self.infos.values():
            info.update(result.data)
        self._pay(self._rewards)
        self._finish(truncated=failure is not None)

    def _observe(self, seat: int) -> Observation:
        moves = self._moves if self._playing and seat == self._question.seat else ()
        mask = np.zeros(NUM_ACTIONS, np.int8)
        mask[: len(moves)] = 1
        values = encode(self._duel.table(seat), seat, self._turn, moves, self.card_codes)
        return {"observation": values, "action_mask": mask}

    def _view(self, seat: int, to_act: int | None, history: tuple[Event, ...]) -> MagicView:
        earlier = dropwhile(lambda event: event.round == self._turn, reversed(self._log.events))
        last_turn = takewhile(lambda event: event.round == self._turn - 1, earlier)
        seen = [event for event in last_turn if event.kind not in self.asides and event.seen_by(seat)]
        question = self._question.text if to_act == seat else ""
        return MagicView(seat, 2, self._turn, to_act, history, self._duel.table(seat), question, tuple(seen[::-1]))

    def _standings(self) -> tuple[Sequence[float], Sequence[Any]]:
        return self._rewards, self._rewards

    def _copy_state(self) -> None:
        if self._started:
            self._duel, self._orders = self._duel.copy(), self._orders.copy()

    def _redeal(self, seat: int, seed: int, events: list[Event]) -> list[Event]:
        self._duel.redeal(seat, seed)
        self._orders.pop(1 - seat, None)
        self._steps = 0
        if self._playing:
            page = self._page if self._question.seat == seat else 0
            self._question = self._duel.question()
            self._list(page)
        return [event for event in events if event.seen_by(seat)]


def magic_v0(**settings: Any) -> MagicEnv:
    """Magic: The Gathering for two. With no arguments, two of the built-in decks.

    Keyword arguments: decks, cards, rules, allow_unparsed, full_control, max_turns and render_mode.
    """
    return MagicEnv(**settings)
