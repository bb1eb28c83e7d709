"""The format, field for field and in its own order."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from liarsarena.core.settings import Whole
from liarsarena.envs.liars_bar.cards import parse_card
from liarsarena.envs.liars_bar.state import CHAMBERS, MAX_SEATS
from liarsarena.records.any_case import AnyCase

# The format's fixed words.
NONE = "无"
NO_OPINION = "还不了解这个玩家"
AUTOMATIC_PLAY = "最后一人，自动出牌"
AUTOMATIC_CHALLENGE = "系统自动质疑"


def _as_text(value: Any) -> Any:
    return "" if value is None else value


Card = Annotated[str, BeforeValidator(parse_card)]
Chamber = Annotated[Whole, Field(ge=0, lt=CHAMBERS)]
Text = Annotated[str, BeforeValidator(_as_text)]


class InitialState(AnyCase):
    player_name: str
    bullet_position: Chamber
    current_gun_position: Chamber
    initial_hand: list[Card]


class PlayFields(AnyCase):
    player_name: str
    played_cards: list[Card]
    remaining_cards: list[Card]
    play_reason: Text = ""
    behavior: Text = ""
    next_player: str
    was_challenged: bool
    challenge_reason: str | None = None
    """None until the play is answered."""
    challenge_result: bool | None = None
    play_thinking: Text = ""
    challenge_thinking: Text = ""


class Result(AnyCase):
    shooter_name: str
    bullet_hit: bool


class RoundFields(AnyCase):
    round_id: Whole
    target_card: Card
    round_players: list[str]
    starting_player: str
    player_initial_states: list[InitialState]
    player_opinions: dict[str, dict[str, Text]] = {}  # noqa: RUF012
    play_history: list[PlayFields]
    round_result: Result | None = None


class GameFields(AnyCase):
    model_config = ConfigDict(extra="allow")

    game_id: str = ""
    player_names: Annotated[list[str], Field(min_length=2, max_length=MAX_SEATS)]
    rounds: list[Any]
    """Each is read as RoundFields on its own, so that one bad round does not cost the rest."""
    winner: str | None = None
    last_must_challenge: bool = False
    """Our own field, written only when true. Without it such a game would be measured under the wrong rules."""
