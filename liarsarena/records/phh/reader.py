"""Reading PHH: each no-limit hold'em hand is replayed through our rules, and becomes an episode."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rtoml

from liarsarena.cards.notation import CARD_NAMES, parse_cards
from liarsarena.core.env import Outcome
from liarsarena.core.events import Event
from liarsarena.core.loop import distinct_names
from liarsarena.core.settings import explain
from liarsarena.envs.poker.replay import HandReplay, Setup
from liarsarena.envs.poker.state import BOARD_SIZES, MAX_CHIPS
from liarsarena.records.any_case import lowered
from liarsarena.records.episode import Episode, Header, RecordError, Skipped
from liarsarena.records.phh.fields import Fields, Step, chips_per_unit, parse_step
from liarsarena.records.phh.payouts import CASH_FIELDS, Unplayable, compare

_CHIP_FIELDS = ("amount", "added", "small_blind", "big_blind")
_NAMES = {"variant", *Fields.model_fields, *CASH_FIELDS}


def read(path: Path, text: str) -> Iterator[Episode | Skipped]:
    try:
        document = rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        raise RecordError(f"{path}: not valid TOML: {' '.join(str(error).split()):.300}") from None
    if not document:
        raise RecordError(f"{path}: the file holds no hand")
    if "variant" in document or not all(isinstance(hand, dict) for hand in document.values()):
        hands = {str(path): document}
    else:
        hands = {f"{path} [{name}]": hand for name, hand in document.items()}
    tables: dict[int, HandReplay] = {}
    for origin, hand in hands.items():
        try:
            yield _episode(origin, hand, tables)
        except Unplayable as reason:
            yield Skipped(origin, str(reason))
        except ValueError as error:
            yield Skipped(origin, explain(error), damaged=True)


def _episode(origin: str, hand: dict[str, Any], tables: dict[int, HandReplay]) -> Episode:
    hand = lowered(hand, _NAMES)
    variant = hand.pop("variant", None)
    if not (isinstance(variant, str) and re.fullmatch(r"\s*[A-Za-z0-9/]+\s*", variant)):
        raise ValueError("variant is missing" if variant is None else f"variant {variant!r:.40} is not a PHH code")
    if variant.strip().upper() != "NT":
        raise Unplayable(f"variant {variant:.40}, not no-limit hold'em")
    if isinstance(stacks := hand.get("starting_stacks"), list) and math.inf in stacks:
        raise Unplayable("a stack is unknown")
    fields = Fields.model_validate(hand)
    count, steps = len(fields.starting_stacks), _steps(fields)
    forced = [*fields.starting_stacks, *fields.antes, *fields.blinds_or_straddles, fields.min_bet]
    scale = chips_per_unit(forced + [step.amount for _, step in steps if step.amount])
    if max(map(abs, forced)) * scale > MAX_CHIPS:
        raise ValueError(f"an amount is above the limit of {MAX_CHIPS // scale:,}")
    if count not in tables:
        tables[count] = HandReplay(count)
    table, setup = tables[count], _setup(fields, steps, scale)
    table.begin(setup)
    _play(table, steps, scale, fields)

    events, outcome = table.story(), table.outcome()
    if scale > 1:
        events = [_in_units(event, scale) for event in events]
        outcome = Outcome(tuple(reward / scale for reward in outcome.rewards), outcome.places)
    players = distinct_names(fields.players or (f"p{seat + 1}" for seat in range(count)))
    tags = fields.model_dump(exclude={"starting_stacks", "actions", "players"}, exclude_none=True)
    header = Header(game="poker", players=players, tags=tags)
    episode = Episode(header, events, outcome, origin)
    live = table.live_seats()
    unseen = {seat for seat in live if len(live) > 1 and len(setup.holes[seat]) < 2 and seat not in setup.mucking}
    if len(live) > 1 and any(event.kind == "win" and event.seat in setup.mucking for event in events):
        raise Unplayable("every hand in a pot is mucked")
    compare(episode, outcome, fields, scale, unseen)
    return episode


def _steps(fields: Fields) -> list[tuple[str, Step]]:
    steps = []
    for action in fields.actions:
        try:
            step = parse_step(action)
            if step and not 0 <= step.seat < len(fields.starting_stacks):
                raise ValueError("there is no such player")
        except ValueError as error:
            raise ValueError(f"{action!r:.80}: {error}") from None
        if step:
            steps.append((action, step))
    return steps


def _setup(fields: Fields, steps: list[tuple[str, Step]], scale: int) -> Setup:
    """The forced bets, and every card that the hand goes on to reveal."""
    holes: list[list[int]] = [[] for _ in fields.starting_stacks]
    board, mucking = list[int | None](), set[int]()
    for action, (verb, seat, _, cards) in steps:
        if verb == "db":
            board += cards
        elif verb == "sm" and not cards:
            mucking.add(seat)
        elif cards:
            holes[seat] += [card for card in cards if card is not None and card not in holes[seat]]
            if len(holes[seat]) > 2 or len(cards) > 2:
                raise ValueError(f"{action!r:.80}: p{seat + 1} would hold more than two cards")
    known_board = [card for card in board if card is not None]
    if len(board) > 5:
        raise ValueError(f"the board has {len(board)} cards")
    if len(known_board) < len(board):
        raise Unplayable("a board card is unknown")
    dealt = known_board + [card for hole in holes for card in hole]
    if len(set(dealt)) < len(dealt):
        parse_cards([CARD_NAMES[card] for card in dealt])  # Names the repeat.
    stacks, antes, blinds = (
        [round(amount * scale) for amount in amounts]
        for amounts in (fields.starting_stacks, fields.antes, fields.blinds_or_straddles)
    )
    if len(stacks) == 2:  # Heads-up, p1 is the big blind, yet the lists still start with the small blind.
        antes, blinds = antes[::-1], blinds[::-1]
    min_bet, dead_antes = round(fields.min_bet * scale), not fields.ante_trimming_status
    return Setup(stacks, antes, blinds, min_bet, dead_antes, holes, known_board, mucking)


def _play(table: HandReplay, steps: list[tuple[str, Step]], scale: int, fields: Fields) -> None:
    on_board, idle_check, betting, mucked = 0, True, False, set[int]()
    for action, (verb, seat, amount, cards) in steps:
        try:
            if verb == "db":
                on_board += len(cards)
                if on_board > BOARD_SIZES[table.street] or on_board not in BOARD_SIZES:
                    raise ValueError("no such deal is due")
            elif verb == "dh":
                if betting:
                    raise ValueError("hole cards come before the betting")
            elif verb == "sm":
                mucked.update(() if cards else (seat,))
            elif seat in mucked:
                raise ValueError("that hand is mucked")
            elif table.is_over:
                # PokerKit asks the last seat with chips to check, though nobody is left to bet against.
                if not (verb == "cc" and idle_check and table.sole_mover() == seat):
                    raise ValueError("the betting is over")
                idle_check = False
            elif on_board < BOARD_SIZES[table.street]:
                raise ValueError("the board is due first")
            elif seat != table.actor:
                raise ValueError(f"p{table.actor + 1} is to act")
            elif verb == "cbr":
                table.raise_to(round(amount * scale))
            elif verb == "cc":
                table.check_or_call()
            else:
                table.fold()
            betting = betting or verb != "dh"
        except ValueError as error:
            unit = f" (in chips of {1 / scale:g})" if scale > 1 and verb == "cbr" else ""
            raise ValueError(f"illegal action {action!r:.80}: {error}{unit}") from None
    if not table.is_over or on_board < BOARD_SIZES[table.street]:
        if fields.finishing_stacks:
            raise ValueError("the hand has finishing stacks, but its actions stop before the end")
        raise Unplayable("the hand is unfinished")


def _in_units(event: Event, scale: int) -> Event:
    data = {name: event.data[name] / scale for name in _CHIP_FIELDS if name in event.data}
    lists = {
        name: [chips / scale for chips in event.data[name]] for name in ("stacks", "rewards") if name in event.data
    }
    return event._replace(data=event.data | data | lists)
