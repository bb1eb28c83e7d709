"""Three layers of memory, and the look-up tools, for any agent in any game."""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple, get_args

from liarsarena.core.agent import Decision, Notes, Recall, Reflection
from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.env import GameEnv
from liarsarena.core.events import CONTEXT, DECISION, LIFETIME, NOTE, REFLECTION, ROUND_END, Event
from liarsarena.core.files import expanded
from liarsarena.core.forms import storable_trace
from liarsarena.core.moves import Action
from liarsarena.core.narration import quoted
from liarsarena.core.seeds import derive_seed
from liarsarena.core.text import storable
from liarsarena.wrappers.base import Wrapper
from liarsarena.wrappers.lifetime import MAX_NOTES, Consolidation, Lifetime, Seeding, keep_latest
from liarsarena.wrappers.tools import Toolbox, clipped, retold

RECENT_EVENTS = 30
OWN_REASONS = 12
"""How many of its own reasons from this round a seat is reminded of."""


class _Ended(NamedTuple):
    """A finished round, and how things stood then."""

    events: list[Event]
    habits: dict[str, str]
    standings: dict[str, float]


def _reason(decision: Mapping[str, Any]) -> str:
    # Without the amount, which is a total: "call 10" would contradict the log's "calls 5".
    move = " ".join((decision["move"], *decision.get("objects", ())))
    return f"{move}: {quoted(clipped(decision['reasoning']))}"


class Memory(Wrapper):
    """Adds `memory` and `tools` to each decision, and lets agents rewrite their notes after each round.

    `store` is the lifetime store: a file, which is read if it exists and saved after each episode, or a Lifetime.
    Seeding `fresh` starts each episode with no notes, `normal` with the last episode's, and `past` with those of a
    store that is only read. Players are known by the `players` option of `reset`, which `la.play` fills in; the option
    `remembering` names the seats to serve, if not all. A clone, copy or pickle is of the game alone.
    """

    def __init__(
        self,
        env: Any,
        seeding: Seeding = "fresh",
        store: str | PathLike[str] | Lifetime | None = None,
        *,
        consolidate: Consolidation = keep_latest,
        notebook_limit: int = MAX_NOTES,
        recent_events: int = RECENT_EVENTS,
    ) -> None:
        super().__init__(env)
        if hasattr(env, "ahead"):
            raise ValueError("the Recorder goes outside, or it would miss the last notes: Recorder(Memory(env), ...)")
        if seeding not in get_args(Seeding):
            raise ValueError(unknown("seeding", seeding, get_args(Seeding)))
        if seeding == "past" and store is None:
            raise ValueError("seeding 'past' needs a store to read")
        self._game: GameEnv = env.unwrapped
        self._seeding, self._consolidate = seeding, consolidate
        self._limit = whole_number("notebook_limit", notebook_limit, 0, MAX_NOTES)
        self._recent_count = whole_number("recent_events", recent_events, 0, 1000)
        self._path = None if store is None or isinstance(store, Lifetime) else expanded(store).absolute()
        if self._path:
            store = Lifetime.load(self._path) if seeding == "past" else Lifetime.open(self._path)
        self.lifetime = store if isinstance(store, Lifetime) else Lifetime.blank()
        self._news = env.follow()
        self._due: deque[_Ended] = deque()
        self._is_open = False

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        options, game = options or {}, self._game
        self._skip_reflections()
        self._news()
        self._is_open = False
        self.env.reset(seed=seed, options=options)
        if self._seeding != "fresh":
            self.lifetime.refuse_known(game.game, [game.episode_seed])
        self._players = list(options.get("players", game.possible_agents))
        self.names = tuple(map(self.lifetime.alias, self._players))
        """Each seat's alias."""
        served = options.get("remembering", range(len(self.names)))
        self._seen: dict[int, list[Event]] = {seat: [] for seat in served}
        self._recent = {seat: deque[str](maxlen=self._recent_count) for seat in served}
        self._notes = dict.fromkeys(served, Notes())
        self._round: list[Event] = []
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._habits: dict[str, str] = {}
        self._totals: dict[str, float] = {}
        self._recall: Recall | None = None
        self._is_open = True
        for seat in served:
            notes = self.lifetime.seed(self._players[seat], self._seeding)
            present = {alias: text for alias, text in notes.opinions.items() if alias in self.names}
            self._write(seat, Notes(notes.notebook, present), after_round=0)
        self._catch_up()

    def decision(self, seed: int = 0) -> Decision:
        if not self._is_open:
            raise RuntimeError("no episode is in play: call reset() on the Memory")
        decision: Decision = self.env.decision(seed)
        seat, game = decision.view.seat, self._game
        if seat not in self._seen:
            return decision
        own = [event.data for event in self._round if event.kind == DECISION and event.seat == seat]
        reasons = [_reason(data) for data in own if data.get("reasoning")]
        self._recall = Recall(
            self.names, tuple(self._recent[seat]), dict(self._habits), tuple(reasons[-OWN_REASONS:]), self._notes[seat]
        )
        imagined = game.imagine(game.agent_selection, derive_seed(seed, "preview"))
        return replace(decision, memory=self._recall, tools=Toolbox(imagined, self._seen[seat], self.names).tools())

    def step(self, action: Action | None) -> None:
        if self._is_open and not self._game.is_over:
            self._game.resolve(action)  # An illegal move must change nothing.
            if recall := self._recall:
                context = {"recent": list(recall.recent), "habits": recall.habits, "reasoning": list(recall.reasoning)}
                self._game.annotate(self._game.agent_selection, CONTEXT, context)
        self._skip_reflections()
        self.env.step(action)
        self._recall = None
        if self._is_open:
            self._catch_up()

    def notes(self, seat: int) -> Notes:
        return self._notes[seat]

    @property
    def is_reflecting(self) -> bool:
        """Whether a round has ended on which the agents have yet to look back. The next step passes that by."""
        return bool(self._due)

    def reflections(self, agents: Iterable[str]) -> dict[str, Reflection]:
        """What to hand each of these seats that took part in the earliest such round. Answer with `remember`."""
        if not self._due:
            return {}
        (events, habits, standings), game = self._due[0], self._game
        took_part, round = sorted(game.reflectors(events)), events[-1].round
        seats = {agent: seat for agent in agents if (seat := game.seat_of(agent)) in took_part and seat in self._seen}
        lines = [(event, retold(game, event, self.names)) for event in events] if seats else []
        return {
            agent: Reflection(
                game=game.briefing,
                seat=seat,
                round=round,
                names=self.names,
                story=tuple(line for event, line in lines if line and event.seen_by(seat)),
                habits=dict(habits),
                standings=dict(standings),
                notes=self._notes[seat],
                subjects=tuple(self.names[other] for other in took_part if other != seat and game.has_opinions),
                limit=self._limit,
                seed=derive_seed(game.episode_seed, agent, "reflection", round),
            )
            for agent, seat in seats.items()
        }

    def remember(self, answers: Mapping[str, Notes | str | None]) -> None:
        """Take what each seat's `reflect` returned. Notes over the limit are refused, and the old ones stay."""
        round = self._due[0].events[-1].round
        for agent in sorted(answers, key=self._game.seat_of):
            seat, notes = self._game.seat_of(agent), self._checked(answers[agent])
            size, trace = self._notes[seat].revised(notes).size, storable_trace(notes.trace)
            if size > max(self._limit, self._notes[seat].size):
                trace.append({"rejected": f"{size:,} characters of notes are over the limit of {self._limit:,}"})
            else:
                self._write(seat, notes, round)
            self._game.annotate(agent, REFLECTION, {"after_round": round, "trace": trace})
        self._due.popleft()
        self._conclude()

    def __reduce__(self) -> tuple[Any, ...]:
        return copy.copy, (self.env,)

    def _checked(self, answer: object) -> Notes:
        notes = Notes(answer) if answer is None or isinstance(answer, str) else answer
        if not isinstance(notes, Notes) or not all(
            isinstance(text, str) for text in (notes.notebook or "", *notes.opinions.values())
        ):
            raise ValueError(f"reflect must return text, Notes of text, or None, not {answer!r:.80}")
        for alias in notes.opinions:
            if alias not in self.names:
                raise ValueError(unknown("alias", alias, self.names))
        opinions = {alias: storable(text) for alias, text in notes.opinions.items()}
        return Notes(notes.notebook and storable(notes.notebook), opinions, notes.trace)

    def _write(self, seat: int, changes: Notes, after_round: int) -> None:
        old, agent = self._notes[seat], self._game.possible_agents[seat]
        pages: list[tuple[int | None, str | None, str | None]] = [(None, old.notebook, changes.notebook)]
        pages += [(about, old.opinions.get(name), changes.opinions.get(name)) for about, name in enumerate(self.names)]
        for about, before, text in pages:
            if text is not None and text != (before or ""):
                self._game.annotate(agent, NOTE, {"text": text, "about": about, "after_round": after_round})
                change = Notes(text) if about is None else Notes(None, {self.names[about]: text})
                self._notes[seat] = self._notes[seat].revised(change)

    def _catch_up(self) -> None:
        for event in self._news():
            if event.kind in self._game.asides and event.kind != DECISION:
                continue
            self._round.append(event)
            for seat in self._seen if event.visible_to is None else self._seen.keys() & event.visible_to:
                self._seen[seat].append(event)
            if event.kind == ROUND_END:
                self._end_round()
        self._conclude()

    def _end_round(self) -> None:
        game, events, self._round = self._game, self._round, []
        for seat, counts in game.count_habits([event for event in events if event.visible_to is None]).items():
            self._counts[seat].update(counts)
        habits = {self.names[seat]: game.describe_habits(self._counts[seat]) for seat in sorted(self._counts)}
        self._habits = {name: line for name, line in habits.items() if line}
        for name, reward in zip(self.names, events[-1].data.get("rewards", ()), strict=False):
            self._totals[name] = self._totals.get(name, 0) + reward
        for event in events:
            if event.kind != DECISION:
                line = retold(game, event, self.names)
                for seat, recent in self._recent.items():
                    if line and event.seen_by(seat):
                        recent.append(line)
        self._due.append(_Ended(events, self._habits, dict(self._totals)))

    def _skip_reflections(self) -> None:
        self._due.clear()
        self._conclude()

    def _conclude(self) -> None:
        """Consolidate, once the episode is over and the last notes are in."""
        game = self._game
        if not self._is_open or not game.is_over or self._due:
            return
        self._is_open = False
        # The store that `past` reads is never changed.
        lifetime = self.lifetime.model_copy(deep=True) if self._seeding == "past" else self.lifetime
        notes = {self._players[seat]: notes for seat, notes in self._notes.items()}
        lifetime.learn(game.game, game.episode_seed, notes, self._consolidate)
        owners = {alias: player for player, alias in lifetime.aliases.items()}
        for seat in self._notes:
            if life := lifetime.players.get(self._players[seat]):
                opinions = {owners.get(alias, alias): text for alias, text in life.consolidated.opinions.items()}
                kept = {"notebook": life.consolidated.notebook or "", "opinions": opinions}
                game.annotate(game.possible_agents[seat], LIFETIME, kept)
        if self._path and self._seeding != "past":
            lifetime.save(self._path)
