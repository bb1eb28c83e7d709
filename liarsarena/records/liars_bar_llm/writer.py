"""Writing games, from their events alone."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from liarsarena.core.narration import thinking
from liarsarena.core.text import counted
from liarsarena.envs.liars_bar.rounds import Play, Round, rounds_of
from liarsarena.records.episode import Episode
from liarsarena.records.liars_bar_llm.fields import (
    AUTOMATIC_CHALLENGE,
    AUTOMATIC_PLAY,
    NO_OPINION,
    NONE,
    GameFields,
    InitialState,
    PlayFields,
    Result,
    RoundFields,
)
from liarsarena.records.whole_files import new_file


def write(episodes: Iterable[Episode], path: Path) -> str:
    """Put each game in a new file in the folder `path`, or a single game in the new file `path`, if it is `.json`."""
    games = [_game(episode) for episode in episodes]
    if path.suffix.lower() != ".json":
        stems = [re.sub(r"[^\w-]", "_", game.game_id, flags=re.ASCII)[:100] for game in games]
        if len({stem.lower() for stem in stems}) < len(stems):
            stems = [f"{stem}-{number}" for number, stem in enumerate(stems)]
        files = [path / f"{stem}.json" for stem in stems]
    elif len(games) == 1:
        files = [path]
    else:
        raise ValueError(f"{path}: a file holds one game, so name a folder for these {len(games):,}")
    if taken := [file for file in files if file.exists()]:
        raise FileExistsError(f"{taken[0]} is already there, and nothing is overwritten")
    for game, file in zip(games, files, strict=True):
        file.parent.mkdir(parents=True, exist_ok=True)
        # Half an emoji in a model's words has no UTF-8 form.
        with new_file(file, ".json") as out:
            out.write(json.dumps(_document(game), ensure_ascii=False, indent=4).encode(errors="replace"))
    return f"Wrote {counted(len(games), 'game')} to {path}"


def _document(game: GameFields) -> dict[str, Any]:
    return game.model_dump(exclude=None if game.last_must_challenge else {"last_must_challenge"})


def _game(episode: Episode) -> GameFields:
    header, names = episode.header, episode.header.players
    if header.game != "liars_bar":
        raise ValueError(f"{episode.origin} is a game of {header.game}: liars-bar-llm holds Liar's Bar only")
    rounds: dict[int, Any] = {round.number: _round(round, names) for round in rounds_of(episode.events, episode.origin)}
    rounds |= {int(number): fields for number, fields in header.tags.get("verbatim_rounds", {}).items()}
    rewards = episode.outcome.rewards if episode.outcome else ()
    return GameFields(
        game_id=str(header.tags.get("game_id") or Path(episode.origin).stem),
        player_names=names,
        rounds=[rounds[number] for number in sorted(rounds)],
        winner=names[rewards.index(1)] if 1 in rewards else None,
        last_must_challenge=bool(header.settings.get("last_must_challenge")),
        **header.tags.get("other_fields", {}),
    )


def _round(round: Round, names: Sequence[str]) -> RoundFields:
    shooter, seats = NONE if round.shooter is None else names[round.shooter], range(len(names))
    return RoundFields(
        round_id=round.number,
        target_card=round.target,
        round_players=[names[seat] for seat in round.hands],
        starting_player=names[round.starter],
        player_initial_states=[
            InitialState(
                player_name=names[seat],
                bullet_position=round.bullets[seat],
                current_gun_position=round.shots[seat],
                initial_hand=hand,
            )
            for seat, hand in round.hands.items()
        ],
        player_opinions={
            names[holder]: {
                names[subject]: round.opinions.get((holder, subject), NO_OPINION)
                for subject in seats
                if subject != holder
            }
            for holder in seats
        },
        play_history=[_play(round, play, names) for play in round.plays],
        round_result=Result(shooter_name=shooter, bullet_hit=round.hit) if round.finished else None,
    )


def _play(round: Round, play: Play, names: Sequence[str]) -> PlayFields:
    fields = PlayFields(
        player_name=names[play.seat],
        played_cards=play.cards,
        remaining_cards=play.left,
        play_reason=AUTOMATIC_PLAY,
        behavior=NONE,
        next_player=NONE,
        was_challenged=play.automatic or play.challenged,
        challenge_reason=AUTOMATIC_CHALLENGE,
        challenge_result=play.lie,
        play_thinking=thinking(play.choice),
        challenge_thinking=thinking(play.answer),
    )
    if not play.automatic:
        fields.play_reason, fields.behavior = (play.choice.reasoning, play.choice.talk) if play.choice else ("", "")
        fields.next_player = names[_next_holder(round, play) if play.answerer is None else play.answerer]
        if not (play.answer and play.answer.source == "forced"):
            fields.challenge_reason = None if play.answerer is None else play.answer.reasoning if play.answer else ""
    return fields


def _next_holder(round: Round, play: Play) -> int:
    """Who is to answer the last play of an unfinished round."""
    held = round.hands | {earlier.seat: earlier.left for earlier in round.plays}
    holders = [seat for seat, cards in held.items() if cards]
    return min(holders, key=lambda seat: (seat - play.seat - 1) % len(round.alive), default=play.seat)
