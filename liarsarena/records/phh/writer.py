"""Writing PHH, from a record's events alone."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import rtoml

from liarsarena.core.events import ROUND_END, ROUND_START, Event
from liarsarena.core.text import counted
from liarsarena.records.episode import Episode
from liarsarena.records.forms import ANYWHERE
from liarsarena.records.whole_files import new_file

_CODES = {"fold": "f", "check": "cc", "call": "cc", "bet": "cbr", "raise": "cbr"}


def write(episodes: Iterable[Episode], path: Path) -> str:
    """Put every finished hand in one new file: `.phhs`, or `.phh` for a single hand."""
    hands = []
    for episode in episodes:
        if episode.header.game != "poker":
            raise ValueError(f"{episode.origin} is a game of {episode.header.game}: PHH holds poker only")
        played = (event for event in episode.events if event.kind not in ANYWHERE)
        for _, events in groupby(played, key=lambda event: event.round):
            hand = list(events)
            if any(event.kind == ROUND_END for event in hand):
                hands.append(_hand(hand, episode))
    if not hands:
        raise ValueError("there is no finished hand to write")
    suffix = path.suffix.lower()
    if suffix != ".phhs" and (suffix != ".phh" or len(hands) > 1):
        raise ValueError(f"{path}: the name must end in .phhs, or in .phh for a single hand")
    with new_file(path, suffix) as file:
        for number, fields in enumerate(hands, 1):
            file.write(rtoml.dumps({str(number): fields} if suffix == ".phhs" else fields).encode() + b"\n")
    return f"Wrote {counted(len(hands), 'hand')} to {path}"


def _hand(events: list[Event], episode: Episode) -> dict[str, Any]:
    start, end = (next(event.data for event in events if event.kind == kind) for kind in (ROUND_START, ROUND_END))
    stacks, button = start["stacks"], start["button"]
    # PHH seats run from the button's left to the button.
    seats = [seat for step in range(1, len(stacks) + 1) if stacks[seat := (button + step) % len(stacks)]]
    antes = {event.seat: event.data["amount"] for event in events if event.kind == "ante"}
    listed = seats[::-1] if len(seats) == 2 else seats
    fields = {
        "variant": "NT",
        "ante_trimming_status": not any(event.data["dead"] for event in events if event.kind == "ante"),
        "antes": [antes.get(seat, 0) for seat in listed],
        "blinds_or_straddles": [start["small_blind"], start["big_blind"]] + [0] * (len(seats) - 2),
        "min_bet": start["big_blind"],
        "starting_stacks": [stacks[seat] for seat in seats],
        "actions": _actions(events, seats),
        "hand": events[0].round,
        "players": [episode.header.players[seat] for seat in seats],
        "finishing_stacks": [round(stacks[seat] + end["rewards"][seat], 8) for seat in seats],
    }
    if "blinds_or_straddles" not in episode.header.tags:
        return fields
    # The hand came from PHH. It keeps its own account, which may be after rake, and gains no result that it lacked.
    del fields["finishing_stacks"], fields["hand"]
    return fields | episode.header.tags


def _actions(events: list[Event], seats: Sequence[int]) -> list[str]:
    label: dict[int | None, str] = {seat: f"p{number}" for number, seat in enumerate(seats, 1)}
    holes = {event.seat: "".join(event.data["cards"]) for event in events if event.kind == "hole_cards"}
    actions = [f"d dh {label[seat]} {holes[seat]}" for seat in seats]
    for event in events:
        if event.kind == "board":
            actions.append(f"d db {''.join(event.data['cards'])}")
        elif code := _CODES.get(event.kind):
            actions.append(f"{label[event.seat]} {code}" + f" {event.data['amount']}" * (code == "cbr"))
    folded, shown = ({event.seat for event in events if event.kind == kind} for kind in ("fold", "show"))
    if shown:
        actions += [f"{label[seat]} sm {holes[seat]}" for seat in seats if seat in shown]
        actions += [f"{label[seat]} sm" for seat in seats if seat not in shown | folded]
    return actions
