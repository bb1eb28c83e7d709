"""The table as it stood when the game ended."""

from liarsarena.envs.magic.phase_engine import Game, Json


def keep_final_table(game: Game, events: list[Json], libraries: list[list[int]]) -> list[Json]:
    """The engine exiles all that a loser owns, face up. Put it back, and return the events before the loss."""
    end = next((index for index, event in enumerate(events) if event["type"] == "PlayerLost"), len(events))
    state = game.editable()
    for move in (event["data"] for event in events[end:] if event["type"] == "ZoneChanged"):
        number, zone = move["object_id"], move["from"]
        if number in state["exile"] and zone in ("Battlefield", "Hand", "Library", "Graveyard"):
            card, last = state["objects"][str(number)], move["record"].get("trigger_source_context", {}).get("lki", {})
            marks = {field: last[field] for field in ("tapped", "counters") if field in last}
            state["objects"][str(number)] = card | marks | {"zone": zone}
            state["exile"].remove(number)
            (state if zone == "Battlefield" else state["players"][card["owner"]])[zone.lower()].append(number)
    for player, library in zip(state["players"], libraries, strict=True):
        player["library"].sort(key=lambda number, order=library: order.index(number) if number in order else 0)
    game.restore(state)
    return events[:end]
