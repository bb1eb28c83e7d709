"""Liar's Bar as a PettingZoo environment."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from liarsarena.core.events import Event
from liarsarena.core.kernel_env import KernelEnv
from liarsarena.core.kernel_state import Array
from liarsarena.core.moves import Move
from liarsarena.envs.liars_bar import events, habits, kernels
from liarsarena.envs.liars_bar.cards import names_of, pile_of
from liarsarena.envs.liars_bar.moves import ACTION_NAMES, Turn
from liarsarena.envs.liars_bar.observation import observation_layout
from liarsarena.envs.liars_bar.rulebook import rulebook
from liarsarena.envs.liars_bar.script import make_script, script_of
from liarsarena.envs.liars_bar.settings import LiarsBarSettings
from liarsarena.envs.liars_bar.state import NUM_ACTIONS, PASS
from liarsarena.envs.liars_bar.view import LiarsBarView, view_of


class LiarsBarEnv(KernelEnv):
    """Liar's Bar for 2 to 4 seats. `LiarsBarSettings` lists the keyword arguments."""

    game = "liars_bar"
    settings_type = LiarsBarSettings
    settings: LiarsBarSettings
    option_names = ("starter", "bullets", "shots", "deals")
    has_talk = True
    has_opinions = True
    kernels: ClassVar[Any] = kernels
    narrate = staticmethod(events.narrate)
    _decode = staticmethod(events.decode)
    _decision_behind = staticmethod(events.decision_behind)
    script = staticmethod(script_of)
    count_habits = staticmethod(habits.count)
    describe_habits = staticmethod(habits.describe)

    @property
    def num_actions(self) -> int:
        return NUM_ACTIONS

    @property
    def action_names(self) -> list[str]:
        """What each action index means."""
        return list(ACTION_NAMES)

    @property
    def observation_layout(self) -> dict[str, slice]:
        return observation_layout(self.settings.num_players)

    def rules(self) -> str:
        return rulebook(self.settings)

    def default_move(self) -> Move:
        """A pass, or a play of one card, which is true if the hand has one."""
        return self.resolve(self._mask.argmax())

    def _make_table(self) -> Array:
        return self.settings.table()

    def _make_script(self, options: Mapping[str, Any]) -> Array:
        return make_script(options, self.settings.num_players)

    def _offer(self) -> tuple[Move, ...]:
        return Turn(self._state).moves

    def _resolve(self, move: Move | int) -> Move:
        return Turn(self._state).resolve(move)

    def _encode(self, move: Move) -> tuple[int, int]:
        return move.id or PASS, pile_of(move.objects)

    def _view(self, seat: int, to_act: int | None, history: tuple[Event, ...]) -> LiarsBarView:
        return view_of(self._state, self.settings.num_players, seat, to_act, history)

    def _standings(self) -> tuple[Sequence[float], Sequence[Any]]:
        count = self.settings.num_players
        seats = self._state["seats"][0, :count]
        alive = (seats["shots"] <= seats["bullet"]).tolist()
        rewards = [1 if lives else -1 / (count - 1) for lives in alive] if sum(alive) == 1 else [0] * count
        return rewards, list(zip(alive, seats["outlasted"].tolist(), strict=True))

    def _reshuffle(self, seat: int, events: list[Event]) -> list[Event]:
        kernels.redeal(self.table, self._state, seat)
        seats = self._state["seats"][0, : self.settings.num_players]
        plays = seats["plays"].tolist()
        held = [hand + sum(piles) for hand, piles in zip(seats["hand"].tolist(), plays, strict=True)]

        def retold(event: Event) -> dict[str, Any]:
            holder = event.seat or 0
            if event.kind == "guns":
                return {"bullets": seats["bullet"].tolist()}
            if event.kind == "hand":
                return {"cards": list(names_of(held[holder]))}
            if event.kind == "cards_played":
                held[holder] -= (cards := plays[holder].pop(0))
                return {"cards": list(names_of(cards)), "left": list(names_of(held[holder]))}
            return event.data

        return [event._replace(data=retold(event)) for event in events]


def liars_bar_v0(**settings: Any) -> LiarsBarEnv:
    """Liar's Bar, by default for four players.

    Keyword arguments: num_players, max_rounds, last_must_challenge and render_mode.
    """
    return LiarsBarEnv(**settings)
