"""The AEC environment that every game extends. It assumes nothing about where the rules run."""

import operator
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from liarsarena.core.agent import Briefing, Decision, Tool
from liarsarena.core.checks import is_slip, unknown
from liarsarena.core.events import (
    CONTEXT,
    DECISION,
    LIFETIME,
    NOTE,
    REFLECTION,
    ROUND_END,
    TALK,
    Event,
    EventLog,
    Feed,
    decision_event,
)
from liarsarena.core.forms import check_aside, storable_trace
from liarsarena.core.moves import DEFAULT_MOVE, Action, Choice, IllegalMove, Move
from liarsarena.core.narration import tell
from liarsarena.core.search import best_matches
from liarsarena.core.seeds import checked_seed, derive_seed
from liarsarena.core.settings import GameSettings
from liarsarena.core.turns import TurnEnv
from liarsarena.core.view import View

MAX_TALK = 500
"""Characters of table talk that reach the other seats."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an episode ended, by seat."""

    rewards: tuple[float, ...]
    places: tuple[int, ...]
    truncated: bool = False


class GameEnv(TurnEnv):
    """A turn-based game of hidden information.

    A game fills in the abstract methods. Its `_begin` and `_apply` log events with `_log.add`, pay with `_pay`, and
    end by calling `_select` or `_finish`.
    """

    game: ClassVar[str]
    """The registered name."""
    settings_type: ClassVar[type[GameSettings]]
    option_names: ClassVar[tuple[str, ...]] = ()
    """The keys of `reset`'s options that script the game."""
    has_talk: ClassVar[bool] = False
    has_opinions: ClassVar[bool] = False
    """Whether a seat's notes hold a separate opinion of each opponent."""
    round_name: ClassVar[str] = "round"
    asides: ClassVar[frozenset[str]] = frozenset({DECISION, NOTE, CONTEXT, REFLECTION, LIFETIME})
    """Kinds of event that belong to an agent rather than to the game."""

    def __init__(self, *, render_mode: str | None = None, **settings: Any) -> None:
        self.settings: Any = self.settings_type.parse(settings)
        super().__init__(f"{self.game}_v0", self.settings.num_players, render_mode)
        self.logs_every_decision = False
        """Otherwise only a Choice is logged as a decision."""
        self._log = EventLog()
        self._seed: int | None = None

    # What a game provides.

    @property
    @abstractmethod
    def round(self) -> int:
        """The number of the hand, round or turn in play, from 1."""

    @abstractmethod
    def rules(self) -> str:
        """The rules at these settings, in words, with no advice."""

    @staticmethod
    @abstractmethod
    def narrate(event: Event, names: Sequence[str]) -> str:
        """One of the game's own events as a sentence."""

    @staticmethod
    def script(events: Sequence[Event]) -> dict[str, Any]:
        """Options for `reset` that deal what these events show. Without any, the seed alone re-runs a game."""
        return {}

    @staticmethod
    def count_habits(events: Sequence[Event]) -> dict[int, Counter[str]]:
        """What each seat did in one finished round, from its public events, as counts that add up over rounds."""
        return {}

    @staticmethod
    def describe_habits(counts: Counter[str]) -> str:
        """One seat's summed counts, in a line."""
        return ""

    def default_move(self) -> Move:
        """The most harmless legal move, for an agent that has failed to choose."""
        return self.legal_moves()[0]

    @staticmethod
    def reflectors(events: Sequence[Event]) -> set[int]:
        """The seats that may rewrite their notes after one finished round: those that took part in it."""
        return {seat for event in events for seat in event.visible_to or ()}

    # The next three serve an agent's tools. They are only ever called on a copy from `imagine`.

    def look_up_rules(self, query: str) -> str:
        """The parts of the rules that bear on `query`."""
        paragraphs = self.rules().split("\n\n")
        return "\n\n".join(best_matches(query, paragraphs, 3) or paragraphs)

    def preview(self, action: Action, names: Sequence[str] | None = None) -> str:
        """What the seat to act might see come of a move, up to the next decision or the end of the round."""
        twin, seat = self.imagine(self.agent_selection, self.round), self._seats[self.agent_selection]
        news = twin.follow()
        twin.step(self.resolve(action))
        seen = [event for event in news() if event.seen_by(seat)]
        end = next((index + 1 for index, event in enumerate(seen) if event.kind == ROUND_END), None)
        lines = filter(None, (tell(self, event, names or self.possible_agents) for event in seen[:end]))
        return "\n".join(
            ["With made-up values for all that you cannot see, which say nothing of the real ones:", *lines]
        )

    def tools(self, names: Sequence[str]) -> dict[str, Tool]:
        """The game's own look-ups for the seat to act, by name. `names` are the seats' aliases."""
        return {}

    @abstractmethod
    def _begin(self, seed: int, options: Mapping[str, Any]) -> None:
        """Deal a new episode. Check `options`, then call `_open`, before changing anything."""

    @abstractmethod
    def _offer(self) -> tuple[Move, ...]:
        """The legal moves of the seat to act."""

    def _resolve(self, move: Move | int) -> Move:
        """The exact legal move that is meant, with its id, or IllegalMove. Moves with a range need their own."""
        offers = self._offer()
        for offer in offers:
            if move in (offer, offer.id):
                return offer
        meant = move if isinstance(move, Move) else f"action {move}"
        raise IllegalMove(f"{meant!s:.200} is not legal now: the moves are {', '.join(map(str, offers))}")

    @abstractmethod
    def _apply(self, move: Move) -> None:
        """Make a move that `_resolve` returned."""

    @abstractmethod
    def _view(self, seat: int, to_act: int | None, history: tuple[Event, ...]) -> View: ...

    @abstractmethod
    def _standings(self) -> tuple[Sequence[float], Sequence[Any]]:
        """Each seat's total reward, and a key by which a better place sorts higher."""

    @abstractmethod
    def _copy_state(self) -> None:
        """Replace the mutable state, which a fresh clone still shares with its original, by a copy."""

    @abstractmethod
    def _redeal(self, seat: int, seed: int, events: list[Event]) -> list[Event]:
        """Draw afresh all that `seat` cannot know, from `seed` alone. Return this round's `events` to match."""

    # The rest of PettingZoo's interface.

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode. Without a seed, its seed follows from the last episode's."""
        follows = seed is None and self._seed is not None
        seed = derive_seed(self.episode_seed, "next") if follows else checked_seed(seed)
        self._begin(seed, self._checked_options(options))
        self._seed = seed

    def step(self, action: Action | None) -> None:
        """Make a move: an action index, a Move or a Choice. Once the episode is over, each seat steps None."""
        if not self._playing:
            self._retire(action)
            return
        move = self.resolve(action)
        if isinstance(action, Choice):
            self._tell(move, action)
        elif self.logs_every_decision:
            self._tell(move, None)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._clear_rewards()
        self._apply(move)

    def render(self) -> str | None:
        """The table as the selected seat sees it: printed in `human` mode, and otherwise returned."""
        text = str(self.view(self.agent_selection if self._started else self.possible_agents[0]))
        if self.render_mode != "human":
            return text
        print(text, end="\n\n")
        return None

    # What every game adds to it.

    @property
    def episode_seed(self) -> int:
        """The seed that deals this episode again. Agents must not see it."""
        if self._seed is None:
            raise RuntimeError("call reset() first")
        return self._seed

    def legal_moves(self) -> tuple[Move, ...]:
        """What the seat to act may do."""
        return self._offer() if self._playing else ()

    def resolve(self, action: Action | None) -> Move:
        """The exact move that `step(action)` would make. Raises IllegalMove, and changes nothing."""
        if not self._playing:
            raise IllegalMove("no seat is to act")
        move: Any = action.move if isinstance(action, Choice) else action
        if isinstance(move, Move):
            return self._resolve(self.default_move() if move is DEFAULT_MOVE else move)
        try:
            index = operator.index(move)
        except TypeError:
            index = None
        if index is None or isinstance(move, bool):
            raise IllegalMove(f"a move is an action index, a Move or a Choice, not {move!r:.80}")
        if not 0 <= index < self.num_actions:
            raise IllegalMove(f"there is no action {index}: they run from 0 to {self.num_actions - 1}")
        return self._resolve(index)

    def view(self, agent: str) -> View:
        """All that this seat may know."""
        seat = self.seat_of(agent)
        events, asides = self._whole_log().of_round(self.round), self.asides
        history = tuple([event.detached() for event in events if event.kind not in asides and event.seen_by(seat)])
        return self._view(seat, self._seats[self.agent_selection] if self._playing else None, history)

    def decision(self, seed: int = 0) -> Decision:
        """What to hand the agent in the seat to act."""
        agent = self.agent_selection
        return Decision(self.view(agent), self.observe(agent), self.legal_moves(), seed, None, {}, self.briefing)

    @cached_property
    def briefing(self) -> Briefing:
        return Briefing(self.game, self.rules(), self.round_name, self.has_talk)

    def events(self, agent: str) -> list[Event]:
        """The log as this seat saw it."""
        seat = self.seat_of(agent)
        return [event.detached() for event in self._whole_log().events if event.seen_by(seat)]

    def annotate(self, agent: str, kind: str, data: dict[str, Any]) -> None:
        """Log an aside, such as a note, that only this seat sees."""
        seat = self.seat_of(agent)
        if kind not in self.asides:
            raise ValueError(unknown("kind of aside", kind, self.asides))
        check_aside(kind, data, len(self.possible_agents))
        self._whole_log().add([Event(kind, self.round, seat, data, (seat,))])

    def follow(self) -> Feed:
        """A feed of all events from now on, hidden ones too. For wrappers, not for agents."""
        return Feed(self._whole_log)

    def outcome(self) -> Outcome:
        """Rewards and places, final once the episode is over. Seats that tie share the better place."""
        rewards, keys = self._standings()
        order = sorted(keys, reverse=True)
        return Outcome(tuple(map(float, rewards)), tuple([order.index(key) + 1 for key in keys]), self._truncated)

    def clone(self) -> Self:
        """An independent game with the same future. It shares the spaces, and never renders by itself."""
        return self._clone(self._whole_log().events)

    def resample(self, agent: str, seed: int | None = None) -> Self:
        """A clone with all that this seat cannot know dealt afresh, future deals included.

        Its log drops the other seats' reasoning and notes, and what stayed hidden in earlier rounds.
        """
        seat, round = self.seat_of(agent), self.round
        earlier = [event for event in self._whole_log().events if event.round != round and event.seen_by(seat)]
        return self._resampled(seat, seed, earlier)

    def imagine(self, agent: str, seed: int | None = None) -> Self:
        """`resample` without the log of earlier rounds, which makes it as quick late in an episode as early."""
        return self._resampled(self.seat_of(agent), seed, [])

    def _clone(self, events: Iterable[Event]) -> Self:
        twin = self._twin()
        twin._log, twin.logs_every_decision = EventLog(events), False
        twin._copy_state()
        return twin

    def _resampled(self, seat: int, seed: int | None, earlier: list[Event]) -> Self:
        latest = self._whole_log().of_round(self.round)
        latest = [event for event in latest if event.seen_by(seat) or event.kind not in self.asides]
        twin = self._clone(latest)
        # Derived, so that passing the episode's own seed does not deal the true cards again.
        twin._seed = derive_seed(checked_seed(seed), "resample")
        twin._log = EventLog(earlier + twin._redeal(seat, twin._seed, latest))
        return twin

    # Bookkeeping for games to call.

    def _checked_options(self, options: Mapping[str, Any] | None) -> Mapping[str, Any]:
        """PettingZoo wants unknown options ignored, but a slip in one of ours would silently deal at random."""
        for name in options or ():
            if name not in self.option_names and is_slip(name, self.option_names):
                raise ValueError(unknown("option", name, self.option_names))
        return options or {}

    def _whole_log(self) -> EventLog:
        return self._log

    def _open(self) -> None:
        TurnEnv._open(self)
        self._log.events.clear()

    def _tell(self, move: Move, choice: Choice | None) -> None:
        seat, round = self._seats[self.agent_selection], self.round
        events = [decision_event(round, seat, move, choice)]
        if choice and choice.trace:
            events[0].data["trace"] = storable_trace(choice.trace)
        if choice and choice.talk and self.has_talk:
            events.append(Event(TALK, round, seat, {"text": choice.talk[:MAX_TALK]}))
        self._whole_log().add(events)
