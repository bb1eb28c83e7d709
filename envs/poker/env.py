"""Hold'em as a PettingZoo environment."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from liarsarena.cards.notation import CARD_NAMES
from liarsarena.core.events import Event
from liarsarena.core.kernel_env import KernelEnv
from liarsarena.core.kernel_state import Array
from liarsarena.core.moves import Move
from liarsarena.envs.poker import events, habits, kernels
from liarsarena.envs.poker.moves import Turn
from liarsarena.envs.poker.observation import observation_layout
from liarsarena.envs.poker.rulebook import rulebook
from liarsarena.envs.poker.script import make_script, script_of
from liarsarena.envs.poker.settings import PokerSettings
from liarsarena.envs.poker.state import FIRST_BET_SIZE, FIRST_HOLE, FOLD
from liarsarena.envs.poker.view import PokerView, view_of


class PokerEnv(KernelEnv):
    """No-limit hold'em for 2 to 10 seats. `PokerSettings` lists the keyword arguments."""

    game = "poker"
    settings_type = PokerSettings
    settings: PokerSettings
    option_names = ("button", "deals")
    round_name = "hand"
    kernels: ClassVar[Any] = kernels
    narrate = staticmethod(events.narrate)
    _decode = staticmethod(events.decode)
    _decision_behind = staticmethod(events.decision_behind)
    script = staticmethod(script_of)
    count_habits = staticmethod(habits.count)
    describe_habits = staticmethod(habits.describe)

    @property
    def num_actions(self) -> int:
        return FIRST_BET_SIZE + len(self.settings.bet_sizes) + 1

    @property
    def action_names(self) -> list[str]:
        """What each action index means."""
        sizes = [f"pot_{fraction:.3g}" for fraction in self.settings.bet_sizes]
        return ["fold", "check_or_call", "least_raise", *sizes, "all_in"]

    @property
    def observation_layout(self) -> dict[str, slice]:
        return observation_layout(self.settings.num_players)

    @property
    def observation_high(self) -> float:
        return self.settings.num_players

    def rules(self) -> str:
        return rulebook(self.settings)

    def _make_table(self) -> Array:
        return self.settings.table()

    def _make_script(self, options: Mapping[str, Any]) -> Array:
        return make_script(options, self.settings.num_players)

    def _offer(self) -> tuple[Move, ...]:
        return Turn(self.table, self._state).moves()

    def _resolve(self, move: Move | int) -> Move:
        return Turn(self.table, self._state).resolve(move)

    def _encode(self, move: Move) -> tuple[int, int]:
        return move.id or FOLD, move.amount or 0

    def _view(self, seat: int, to_act: int | None, history: tuple[Event, ...]) -> PokerView:
        return view_of(self._state, self.settings, seat, to_act, history)

    def _standings(self) -> tuple[Sequence[float], Sequence[Any]]:
        seats = self._state["seats"][0, : self.settings.num_players]
        won = seats["won"].tolist()
        if self.settings.cash:
            return won, won
        # By chips. Among the busted, by who lasted longer, then by who began that hand with more.
        chips = [start + net for start, net in zip(self.settings.seat_stacks, won, strict=True)]
        lasted = seats[["last_hand", "opening_stack"]].tolist()
        return won, [(held,) if held else (0, *exit) for held, exit in zip(chips, lasted, strict=True)]

    def _reshuffle(self, seat: int, events: list[Event]) -> list[Event]:
        kernels.redeal(self.table, self._state, seat)
        holes = self._state["cards"][0, FIRST_HOLE:].reshape(-1, 2).tolist()
        return [
            event._replace(data={"cards": [CARD_NAMES[card] for card in holes[event.seat]]})
            if event.kind == "hole_cards"
            else event
            for event in events
        ]


def poker_v0(**settings: Any) -> PokerEnv:
    """No-limit hold'em. With no arguments, a Poker Arena session: 7 seats, 1,000 chips, 20 hands, rising blinds.

    Keyword arguments: num_players, stacks, blinds, hands_per_level, ante, big_blind_ante, max_hands, cash, bet_sizes
    and render_mode.
    """
    return PokerEnv(**settings)
