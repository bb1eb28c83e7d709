"""The words that a model is sent, from Jinja templates that users can replace."""

import hashlib
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import SandboxedEnvironment

from liarsarena.core.agent import Briefing, Decision, Recall, Reflection
from liarsarena.core.checks import unknown
from liarsarena.core.files import expanded, read_text
from liarsarena.core.menu import Menu, is_sized
from liarsarena.core.moves import Move
from liarsarena.core.narration import quoted
from liarsarena.core.view import seat_names

MAX_TEMPLATE_MIB = 1
OUR_TEMPLATES = Path(__file__).with_name("templates")
VARIABLES = {
    "system.md": ("game", "you"),
    "decision.md": ("game", "you", "view", "table", "memory", "moves", "instructions"),
    "reflection.md": ("game", "you", "reflection", "instructions"),
}
_FIELDS = {
    variable: [field.name for field in fields(kind)]
    for variable, kind in {"game": Briefing, "memory": Recall, "reflection": Reflection}.items()
}

_JINJA = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters["quoted"] = quoted


class Prompts:
    """Our templates, less any that `folder` holds a file of the same name for."""

    def __init__(self, folder: str | Path | None = None) -> None:
        files = {name: OUR_TEMPLATES / name for name in VARIABLES}
        if folder is not None:
            files |= _templates_in(expanded(folder))
        self.sources: dict[str, str] = {}
        self._templates: dict[str, Template] = {}
        for name, file in files.items():
            self.sources[name] = read_text(file, MAX_TEMPLATE_MIB)
            try:
                self._templates[name] = _compile(name, self.sources[name])
            except TemplateSyntaxError as error:
                raise ValueError(f"{file}, line {error.lineno}: {error.message}") from None
            except (TemplateError, ValueError, SyntaxError, RecursionError) as error:
                raise ValueError(f"{file}: {error}") from None
        digest = hashlib.blake2b(repr(self.sources).encode(), digest_size=6).hexdigest()
        self.label = f"{'default' if folder is None else 'custom'}-{digest}"
        """Names these very templates in a record."""

    def decision(self, decision: Decision, menu: Menu, instructions: str) -> list[dict[str, Any]]:
        view = decision.view
        memory = decision.memory or Recall(tuple(seat_names(view.num_players)))
        moves = {key: _gloss(key, move) for key, move in menu.moves.items()}
        shared = {"game": decision.game, "you": memory.names[view.seat]}
        own = {"view": view, "table": view.text(memory.names), "memory": memory, "moves": moves}
        return self._messages("decision.md", shared, own | {"instructions": instructions})

    def reflection(self, reflection: Reflection, instructions: str) -> list[dict[str, Any]]:
        shared = {"game": reflection.game, "you": reflection.names[reflection.seat]}
        return self._messages("reflection.md", shared, {"reflection": reflection, "instructions": instructions})

    def _messages(self, name: str, shared: dict[str, Any], own: dict[str, Any]) -> list[dict[str, Any]]:
        try:
            system, user = self._templates["system.md"].render(shared), self._templates[name].render(shared | own)
        except (TemplateError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise ValueError(f"the template system.md or {name} cannot be filled in: {error}") from None
        return [{"role": "system", "content": system.strip()}, {"role": "user", "content": user.strip()}]


def _templates_in(folder: Path) -> dict[str, Path]:
    """By name, in any letter case. A file that seems meant as a template, such as `system.md.txt`, must be one."""
    if not folder.is_dir():
        raise ValueError(f"prompts: {folder} is not a folder")
    templates: dict[str, Path] = {}
    for file in sorted(folder.glob("[!.]*")):
        if (name := file.name.lower()) in templates:
            raise ValueError(f"{folder} holds both {templates[name].name} and {file.name}")
        if name in VARIABLES:
            templates[name] = file
        elif name != "readme.md" and (name.endswith(".md") or _is_saved_as_text(name)):
            raise ValueError(f"{folder}: {unknown('template', file.name, VARIABLES)}")
    if not templates:
        raise ValueError(f"{folder} holds none of the templates {', '.join(VARIABLES)}")
    return templates


def _is_saved_as_text(name: str) -> bool:
    return name.endswith(".txt") and f"{name.partition('.')[0]}.md" in VARIABLES


@lru_cache(64)
def _compile(name: str, source: str) -> Template:
    """Slips are named now, since otherwise some would show only after a round has been paid for."""
    tree = _JINJA.parse(source)
    variables = meta.find_undeclared_variables(tree)
    for variable in sorted(variables - set(VARIABLES[name])):
        raise ValueError(unknown("variable", variable, VARIABLES[name]))
    for use in tree.find_all(nodes.Getattr):
        owner = use.node.name if isinstance(use.node, nodes.Name) else ""
        if owner in variables & _FIELDS.keys() and use.attr not in _FIELDS[owner]:
            raise ValueError(unknown(f"field of {owner}", use.attr, _FIELDS[owner]))
    template = _JINJA.from_string(source)
    template.globals = dict(template.globals)  # Jinja copies them for each render, slowly from its own ChainMap.
    return template


def _gloss(key: str, move: Move) -> str:
    """What the key alone does not say of the move."""
    label = "" if str(move) == key else str(move)
    if label.startswith(f"{key} (") and label.endswith(")") and label.count(")") == 1:
        label = label[len(key) + 2 : -1]
    if is_sized(move) and f"{move.min_amount} to {move.max_amount}" not in label:
        return f"{label} (amount from {move.min_amount} to {move.max_amount})".strip()
    return label
