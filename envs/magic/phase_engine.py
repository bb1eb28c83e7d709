"""The only module that imports phase: parsing cards, and a game that can be copied and pickled."""

import copy
import json
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from importlib.metadata import version
from typing import Any, Self, TypeAlias

from liarsarena.envs.magic.cards import NEEDS_CARDS, Catalog, built_in, catalog_for, describe, face_name
from liarsarena.envs.magic.questions import Stuck

Json: TypeAlias = dict[str, Any]

_UNPARSED = re.compile(r'"(?:Unimplemented|Unrecognized|Unknown|parse_warnings)"')
_FACE_DOWN = re.compile(
    r"\b(?:(?:mega)?morph|manifests?|disguise|cloaks?)\b|face-down creature|turn .* face down", re.I
)
# The engine lists no mana abilities and few blocks. Where these words occur, it is asked before we offer our own.
_FORBIDS_MANA = re.compile(r"can't be activated(?! unless they're mana)|can't activate", re.I)
_ALTERS_MANA = re.compile(r"for mana|abilities[^.]*to activate", re.I)
_LIMITS_BLOCKS = re.compile(r"more than \w+ creatures?|block[^.]* (?:unless|alone)", re.I)
# It lists these spells without looking for a target, or for what an additional cost takes.
_LISTED_UNCHECKED = re.compile(r"(?:choose \w+ —|kicker|\{X\}).*target|as an additional cost", re.I)
# Reading what a spell costs means saving the whole state, which these words make necessary.
_OWN_COST = re.compile(
    r"this spell costs|additional cost[^.]*\{|\{X\}|//|\+ \{|affinity|convoke|delve|improvise|tiered|strive|undaunted",
    re.I,
)
_OTHER_COSTS = re.compile(
    r"(?<!this )spells?[^.]* (?:costs?|have|has)\b|rather than pay (?!this)|mana of any type|as though", re.I
)
# These leave alone the cost of a spell cast from the hand, unless its caster announces otherwise.
_FREE_KEYWORDS = {"Cycling", "Typecycling", "Flashback", "Madness", "Escape", "Disturb", "Dredge", "Plot", "Kicker"}
_FREE_KEYWORDS |= {"Ward", "Protection", "Enchant", "Equip", "Crew", "Modular", "Mobilize", "Firebending"}
_SPENDS_CARDS_FOR_MANA = re.compile(r"(?:Sacrifice|Exile|Discard)[^.:]*: Add|Treasure|Gold token")
_MANA_FROM_HAND = re.compile(r"(?:from your hand|Discard this card): Add")

_TABLE = ("object", "player", "battlefield", "exile", "stack", "hand")

AMEND = "Amend"
"""An action of our own, for what the engine reads from its prompt and takes no instructions on: it edits the prompt."""


class Refused(ValueError):
    """The engine did not accept an action, and is as it was."""


def require_engine() -> Any:
    try:
        import phase.gen
    except ImportError:
        raise ImportError(
            "Magic needs its rules engine: pip install 'liarsarena[magic]' (it runs on Linux and Apple silicon)"
        ) from None
    return phase


@cache
def engine_version() -> str:
    return f"phase-python {version('phase-python')}"


@contextmanager
def _panics_as_stuck() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's panics are no Exception, and have no importable class.
            raise
        raise Stuck(f"the engine failed: {error}") from None


def parse_card(faces: list[Json]) -> tuple[Json, str | None]:
    """The engine's form of each face by lower-case name, and what is wrong with it, if anything."""
    parsed: Json = {}
    try:
        with _panics_as_stuck():
            require_engine().gen.process_group(faces, parsed)
    except (ValueError, LookupError, TypeError, Stuck):
        parsed = {}
    if not parsed:
        return parsed, "the engine cannot read it"
    if _UNPARSED.search(json.dumps(parsed)):
        return parsed, "the engine cannot fully parse its text"
    return parsed, None


def check_cards(names: Iterable[str], catalog: Catalog, allow_unparsed: bool = False) -> tuple[Json, list[str]]:
    """The parsed faces of these cards, and a line for each card that cannot be played."""
    parsed: Json = {}
    faults = []
    for name in names:
        if not (faces := catalog.find(name)):
            faults.append(catalog.missing(name))
            continue
        card, fault = parse_card(faces)
        parsed |= card
        if any(_FACE_DOWN.search(face.get("text", "").replace(face_name(face), "")) for face in faces):
            faults.append(f"{name}: face-down permanents are not supported")
        elif fault and not (allow_unparsed and card):
            faults.append(f"{name}: {fault}")
    return parsed, faults


class Pool:
    """The engine, loaded with the cards of two decks."""

    def __init__(self, names: tuple[str, ...], path: str | None, allow_unparsed: bool) -> None:
        self._arguments = names, path, allow_unparsed
        phase = require_engine()
        self.catalog = catalog_for(names, path)
        parsed, faults = check_cards(names, self.catalog, allow_unparsed)
        if faults:
            if self.catalog is built_in():
                faults.append(NEEDS_CARDS)
            elif any("fully parse" in fault for fault in faults):
                faults.append("allow_unparsed=True plays such cards, though not as they are written")
            raise ValueError(f"these decks cannot be played: {'; '.join(faults)}")
        self.engine = phase.Engine.from_json(json.dumps(parsed))
        cards = {name: faces for name in names if (faces := self.catalog.find(name))}
        self.front = {name: face_name(faces[0]) for name, faces in cards.items()}
        self.texts = {face_name(face): describe(faces) for faces in cards.values() for face in faces}
        self.faces = {name: parsed[name.lower()] for name in self.texts if name.lower() in parsed}
        self.forbid_mana, self.alter_mana = self._saying(_FORBIDS_MANA), self._saying(_ALTERS_MANA)
        self.limit_blocks, self.listed_unchecked = self._saying(_LIMITS_BLOCKS), self._saying(_LISTED_UNCHECKED)
        self.spend_for_mana = any(map(_SPENDS_CARDS_FOR_MANA.search, self.texts.values()))
        self.mana_from_hand = self._saying(_MANA_FROM_HAND)
        self.reprice = self._saying(_OTHER_COSTS)
        self.cost_as_printed = {
            name
            for name, face in self.faces.items()
            if all(isinstance(word, str) or word.keys() <= _FREE_KEYWORDS for word in face["keywords"])
        } - self._saying(_OWN_COST)
        # Such a card may change what spells cost without being on the battlefield.
        if any(not self.faces[name]["static_abilities"] or "emblem" in self.texts[name] for name in self.reprice):
            self.cost_as_printed.clear()

    def _saying(self, pattern: re.Pattern[str]) -> set[str]:
        """The cards with these words, other than in reminder text."""
        return {name for name in self.faces if pattern.search(re.sub(r"\(.*?\)", "", self.texts[name]))}

    @cached_property
    def untouched(self) -> dict[str, Json]:
        """Each card by name, as the engine has it before anything has happened to it."""
        cards = list(self.front.values()) * 8  # An opening hand cannot take every copy.
        objects = self.engine.new_game(cards, cards[:7], format="Freeform").state()["state"]["objects"]
        return {card["name"]: card for card in objects.values() if card["zone"] == "Library"}

    def __reduce__(self) -> tuple[Any, ...]:
        return load_pool, self._arguments


def load_pool(names: tuple[str, ...], path: str | None, allow_unparsed: bool) -> Pool:
    require_engine()
    return _pool(names, path, allow_unparsed, catalog_for(names, path))


@lru_cache(maxsize=32)
def _pool(names: tuple[str, ...], path: str | None, allow_unparsed: bool, _catalog: Catalog) -> Pool:
    return Pool(names, path, allow_unparsed)


class Game:
    """A game in the engine. Saving and loading cost as much as twenty actions, so a copy loads only when it is used."""

    def __init__(self, pool: Pool, live: Any = None, saved: Json | None = None) -> None:
        self.pool, self._live, self._saved = pool, live, saved
        self._memo: dict[Any, Any] = {}
        self._verdicts: dict[Hashable, bool] = {}

    @classmethod
    def start(cls, pool: Pool, decks: Sequence[dict[str, int]], seed: int, first_player: int) -> Self:
        lists = [[pool.front[name] for name, count in deck.items() for _ in range(count)] for deck in decks]
        return cls(pool, pool.engine.new_game(*lists, seed=seed, format="Freeform", first_player=first_player))

    @property
    def live(self) -> Any:
        if self._live is None:
            try:
                with _panics_as_stuck():
                    self._live = self.pool.engine.load_game(self._save())
            except ValueError as error:
                raise Stuck(f"the engine cannot load its own state: {error}") from None
        return self._live

    def state(self) -> Json:
        """The whole state. Copies share it, so it is not to be edited."""
        return self._save()["state"]

    def editable(self) -> Json:
        """The state, with its zones, players, prompt and table of objects free to edit."""
        state = self.state()
        parts = {name: copy.deepcopy(state[name]) for name in ("players", "waiting_for", "battlefield", "exile")}
        return state | parts | {"objects": state["objects"].copy()}

    def restore(self, state: Json) -> None:
        self._live, self._saved, self._memo = None, self._save() | {"state": state}, {}

    def copy(self) -> "Game":
        return Game(self.pool, saved=self._save())

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.pool, None, self._save())

    def _save(self) -> Json:
        if self._saved is None:
            self._saved = self._live.state()
            _mend(self._saved["state"])
        return self._saved

    def apply(self, seat: int, action: Json) -> list[Json]:
        """Returns the engine's events."""
        if action["type"] == AMEND:
            self._amend(action["data"])
            return []
        live = self.live
        try:
            with _panics_as_stuck():
                events = live.apply(seat, action).events
        except ValueError as error:
            raise Refused(str(error)) from None
        # If priority only changes hands, the table is as it was.
        is_still = [event["type"] for event in events] == ["PriorityPassed"]
        self._memo = {call: read for call, read in self._memo.items() if call[0] in _TABLE} if is_still else {}
        self._saved = None
        return events

    def _amend(self, fields: Json) -> None:
        state = self.state()
        prompt = state["waiting_for"]
        copies = {name: value for name, value in fields.items() if name == "pending_cast" and state.get(name)}
        self.restore(state | copies | {"waiting_for": prompt | {"data": prompt["data"] | fields}})

    def accepts(self, seat: int, action: Json, depends_on: Hashable = None) -> bool:
        """Whether the action works on a copy, and leads to more than a way back.

        The verdict is kept until `depends_on` changes, or without that until the next action.
        """
        verdicts, key = self._memo if depends_on is None else self._verdicts, (seat, json.dumps(action), depends_on)
        if key not in verdicts:
            trial = self._memo.pop("trial", None) or self.copy()
            try:
                trial.apply(seat, action)
                verdicts[key] = trial.prompt()["type"] in ("Priority", "ManaPayment") or not trial.is_dead_end()
            except Refused:
                self._memo["trial"], verdicts[key] = trial, False
        return verdicts[key]

    def is_dead_end(self) -> bool:
        data = self.prompt().get("data") or {}
        is_cut = len(data.get("choices", ())) > data.get("count", 1) > 1  # Too many answers to list any.
        return [entry["type"] for entry in self.listed()] == ["CancelCast"] and not is_cut

    def board(self) -> Hashable:
        """Changes when a permanent comes, goes or becomes something else."""
        fields = ("id", "incarnation", "controller", "card_types", "keywords", "power", "color")
        return hash(repr([[card.get(field) for field in fields] for card in self.zone("battlefield")]))

    def has_any(self, names: set[str]) -> bool:
        return bool(names) and any(card["name"] in names for card in self.zone("battlefield"))

    def is_repricing(self) -> bool:
        """Whether a permanent may be changing what spells cost."""
        return self.has_any(self.pool.reprice)

    def suggestion(self, seat: int, difficulty: str) -> Json | None:
        """What the engine's AI would do, seeing all of this game."""
        with _panics_as_stuck():
            action = self.live.choose_action(seat, difficulty=difficulty)
        return action and action.to_dict()

    def listed(self) -> list[Json]:
        """The actions that the engine lists, which are not all that it accepts."""
        if "listed" not in self._memo:
            with _panics_as_stuck():
                self._memo["listed"] = [action.to_dict() for action in self.live.actions()]
        return self._memo["listed"]

    def prompt(self) -> Json:
        return self._read("waiting_for")

    def player(self, seat: int) -> Json:
        return self._read("player", seat)

    def object(self, number: int) -> Json | None:
        """None for an ability, or a token that is gone."""
        try:
            return self._read("object", number)
        except (LookupError, ValueError):
            return None

    def zone(self, name: str, *seat: int) -> list[Json]:
        """The objects of `battlefield`, `exile` or `stack`, or of a seat's `hand` or `graveyard`."""
        return self._read(name, *seat)

    def _read(self, *call: Any) -> Any:
        if call not in self._memo:
            self._memo[call] = getattr(self.live, call[0])(*call[1:])
        return self._memo[call]


def _mend(state: Json) -> None:
    """The engine cannot read back all that it writes. No rule depends on these parts."""
    for slot in (state["waiting_for"].get("data") or {}).get("target_slots", ()):
        slot["effect_detail"] = {"type": "None"}

    if state["waiting_for"]["type"] == "Priority" and not state["resolution_frames"]["frames"]:
        for name in ("resolving_stack_entry", "resolving_trigger_firing"):  # Left behind by "When you do".
            state.pop(name, None)

    def unlinked(firing: Any) -> Any:  # A delayed trigger points into a journal that is emptied each turn.
        return "LegacyDelayed" if isinstance(firing, dict) and "ReceiptEligible" in firing else firing

    for name in state.keys() & {"pending_trigger_firing", "resolving_trigger_firing"}:
        state[name] = unlinked(state[name])
    firings = state.get("stack_trigger_firings", {})
    firings.update({number: unlinked(firing) for number, firing in firings.items()})
    for group in (state.get("pending_trigger_order") or {}).get("groups", ()):
        for trigger in group["triggers"]:
            trigger.update({"firing": unlinked(trigger["firing"])} if "firing" in trigger else {})
