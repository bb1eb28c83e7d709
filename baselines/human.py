"""A person at the terminal, as a player of any game."""

import re

from rich import box
from rich.columns import Columns
from rich.console import Console, Group
from rich.panel import Panel
from rich.text import Text

from liarsarena.core.agent import Decision, Recall, Reflection
from liarsarena.core.menu import Menu, is_sized
from liarsarena.core.moves import Choice, IllegalMove, Move
from liarsarena.core.text import printable
from liarsarena.core.view import seat_names

WIDTH = 100
HELP = "Type a move or its number, and an amount if it has a range. Also:"
USAGE = {"search_log": "log [WORDS] [page N]", "rules": "rules [WORDS]", "preview": "preview MOVE"}

_SUITS = {"s": ("♠", "black"), "h": ("♥", "red"), "d": ("♦", "blue"), "c": ("♣", "dark_green")}
# Quoted words are matched first, so that nothing in them is drawn as a card.
_PIECES = re.compile(r'("(?:[^"\\]|\\.)*")|\b([2-9TJQKA])([shdc])\b')


class Human:
    """Shows the seat's view and reads its moves. `quit`, like the end of the input, raises EOFError."""

    name = "human"
    uses_memory = True

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console(highlight=False)

    def act(self, decision: Decision) -> Choice:
        view, menu = decision.view, Menu(decision.legal_moves)
        memory = decision.memory or Recall(tuple(seat_names(view.num_players)))
        you = memory.names[view.seat]
        title, _, table = view.text(memory.names).partition("\n")
        options = [
            Text.assemble((f"[{number}] ", "bold cyan"), printable(move))
            for number, move in enumerate(menu.moves.values(), 1)
        ]
        self._show(title, Group(_drawn(table, you), "", Columns(options, padding=(0, 3))), "green")
        while True:
            try:
                if move := self._obey(self._asked("[bold]Your move[/] (? for help): "), decision, menu, you):
                    talk = self._asked("Say something, or press Enter: ") if decision.game.has_talk else ""
                    return Choice(move, talk=printable(talk.strip()))
            except ValueError as error:
                self._console.print(Text(printable(error), "red"))

    def reflect(self, reflection: Reflection) -> None:
        """Show how the round ended."""
        story = _drawn("\n".join(reflection.story), reflection.names[reflection.seat])
        self._show(f"How {reflection.game.round_name} {reflection.round} went", story, "bright_black")

    def _asked(self, prompt: str) -> str:
        typed = self._console.input(prompt)
        if typed.strip().lower() == "quit":
            raise EOFError
        return typed

    def _obey(self, typed: str, decision: Decision, menu: Menu, you: str) -> Move | None:
        command, _, rest = typed.strip().partition(" ")
        command, tools = command.lower(), decision.tools
        if command in ("", "?", "help"):
            answer = f"{HELP} {', '.join([*(USAGE.get(name, f'{name} WORDS') for name in tools), 'quit'])}."
        elif command == "rules":
            answer = tools["rules"](rest) if rest and "rules" in tools else decision.game.rules
        elif command == "log" and "search_log" in tools:
            paged = re.fullmatch(r"(.*?)\bpage\s+(\d+)", rest, re.IGNORECASE)
            answer = tools["search_log"](*((paged[1], int(paged[2])) if paged else (rest,)))
        elif command == "preview" and "preview" in tools:
            answer = tools["preview"](*_understood(rest, menu))
        elif command in tools and not any(move.name == command for move in menu.moves.values()):
            answer = tools[command](rest) if rest else f"Type what to look for after {command}."
        else:
            key, amount = _understood(typed, menu)
            if amount is None and is_sized(move := menu.find(key)):
                amount = self._asked(f"Amount, from {move.min_amount} to {move.max_amount}: ").replace(",", "")
            return menu.pick(key, amount)
        self._console.print(_drawn(answer, you), width=WIDTH)
        return None

    def _show(self, title: str, body: Group | Text, colour: str) -> None:
        heading = Text(printable(title), "bold default")
        panel = Panel(body, box.ROUNDED, title=heading, title_align="left", border_style=colour, padding=(1, 2))
        self._console.print(panel, width=WIDTH)


def _understood(typed: str, menu: Menu) -> tuple[str, str | None]:
    """The key and the amount in `3`, `3 120`, `raise 120` or `raise to 1,200`."""
    if typed.strip() in menu.moves:  # A key may itself end in a number.
        return typed.strip(), None
    parts = re.fullmatch(r"(.*?)(?:\s+(?:to\s+)?(\d[\d,]*))?", typed.strip(), re.DOTALL)
    assert parts
    key, amount = parts[1], parts[2] and parts[2].replace(",", "")
    if key.isdecimal():
        if not 1 <= int(key) <= len(menu.moves):
            raise IllegalMove(f"the moves are numbered from 1 to {len(menu.moves)}")
        key = list(menu.moves)[int(key) - 1]
    return key, amount


def _drawn(words: str, you: str) -> Text:
    """The words with cards as faces, table talk set off, and the player's own name in bold."""
    text, end = Text(), 0
    words = "\n".join(map(printable, words.split("\n")))
    for piece in _PIECES.finditer(words):
        text.append(words[end : piece.start()])
        if piece[1]:
            text.append(piece[1], "italic magenta")
        else:
            symbol, colour = _SUITS[piece[3]]
            text.append(f" {piece[2]}{symbol} ", f"bold {colour} on bright_white")
        end = piece.end()
    text.append(words[end:])
    text.highlight_regex(rf"\b{re.escape(you)}\b", "bold yellow")
    text.highlight_regex(r"(?m)^\w[\w ,']*:", "bold")
    return text
