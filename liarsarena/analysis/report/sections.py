"""A run in sections: one for each game, and for each condition of an ablation."""

import warnings
from collections import defaultdict
from pkgutil import resolve_name
from typing import NamedTuple

from liarsarena.analysis.report.figures import Figure, Figures, ablation
from liarsarena.analysis.run import Run
from liarsarena.analysis.story import game_named
from liarsarena.core.events import ROUND_START
from liarsarena.core.text import counted
from liarsarena.records.episode import Episode

# Any other game gets the figures that all share. These load when they are needed, since each compiles its game.
_FIGURES = {"poker": f"{__package__}.poker:PokerFigures", "liars_bar": f"{__package__}.liars_bar:LiarsBarFigures"}
_TITLES = {"poker": "No-limit hold'em", "liars_bar": "Liar's Bar", "magic": "Magic: The Gathering"}


class Section(NamedTuple):
    title: str
    facts: list[str]
    figures: list[Figure]


def sections(run: Run, colours: dict[str, str], is_brief: bool = False) -> list[Section]:
    """Adds each charted player's style class to `colours`."""
    games: defaultdict[str, defaultdict[str, list[Episode]]] = defaultdict(lambda: defaultdict(list))
    for episode in run.episodes:
        games[episode.header.game][str(episode.header.tags.get("condition") or "")].append(episode)
    made = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "only .* episodes are finished")  # The page says so itself.
        for game, conditions in games.items():
            title, kind = _TITLES.get(game, game), resolve_name(_FIGURES[game]) if game in _FIGURES else Figures
            for condition, episodes in conditions.items():
                part = run if len(episodes) == len(run.episodes) else Run(episodes)
                figures = kind(part, colours)
                shown = list(figures.brief() if is_brief else figures.full())
                made.append(Section(f"{title}: {condition}" if condition else title, _facts(game, episodes), shown))
            if len(named := [name for name in conditions if name]) > 1:
                compared = Run([episode for name in named for episode in conditions[name]])
                made.insert(-len(conditions), _differences(title, compared))
    return made


def notices(run: Run) -> list[str]:
    """What a reader must know of the records before trusting the figures."""
    faulty = sum(bool(episode.faults) for episode in run.episodes)
    found = [
        run.notice and f"This run is unfinished: {run.notice}. The standings count those alone.",
        faulty and f"The rules are broken in {counted(faulty, 'episode')}, counted as recorded.",
        run.skipped and f"Left out: {len(run.skipped):,} of the records, which are not games that we play.",
    ]
    return [notice for notice in found if isinstance(notice, str)]


def _differences(title: str, run: Run) -> Section:
    try:
        return Section(f"{title}: ablation", [counted(len(run.conditions), "condition")], list(ablation(run)))
    except ValueError as reason:
        return Section(f"{title}: ablation", [f"The conditions cannot be compared: {reason}"], [])


def _facts(game: str, episodes: list[Episode]) -> list[str]:
    players = {name for episode in episodes for name in episode.header.players}
    rounds = sum(event.kind == ROUND_START for episode in episodes for event in episode.events)
    counts = {"player": len(players), "episode": len(episodes), game_named(game).round_name: rounds}
    return [counted(count, noun) for noun, count in counts.items() if count]
