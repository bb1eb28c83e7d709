"""Asking models to judge the players' reasoning."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import pandas as pd

from liarsarena.analysis.poker.panel import Judge, check_panel
from liarsarena.analysis.poker.questions import RUBRICS, Rubric, keyed
from liarsarena.analysis.poker.verdicts import Verdict, Verdicts
from liarsarena.llm.client import Model
from liarsarena.llm.conversation import Conversation, instructions
from liarsarena.llm.errors import Stopped
from liarsarena.llm.forms import Form, record
from liarsarena.llm.ledger import Ledger

AT_ONCE = 16


class Case(NamedTuple):
    question: str
    turn: Any
    judge: Judge


def ask_judges(
    turns: pd.DataFrame,
    judges: Sequence[Judge],
    players: Mapping[str, Mapping[str, Any]],
    verdicts: Verdicts,
    ledger: Ledger,
) -> None:
    """Add every verdict that is missing. Raises Stopped if some are left, and keeps those that came.

    `turns` also have a `condition`, and each condition gets a sample of its own.
    """
    check_panel(judges, players, ledger.budget is not None)
    cases = [case for case in _cases(turns, judges, players) if not verdicts.has(case.turn.key, case.judge.model)]
    # One call to each judge comes first and alone, so that the budget knows its price.
    firsts = {case.judge.model: index for index, case in reversed(list(enumerate(cases)))}.values()
    with ExitStack() as stack:
        models = {
            judge.model: stack.enter_context(closing(Model(judge, f"judge {judge.model}", ledger))) for judge in judges
        }

        def hear(case: Case) -> None:
            verdicts.add(case.turn.episode, _verdict(case, models[case.judge.model]))

        for index in firsts:
            hear(cases[index])
        pool = stack.enter_context(ThreadPoolExecutor(AT_ONCE))
        try:
            list(pool.map(hear, [case for index, case in enumerate(cases) if index not in firsts]))
        except BaseException as error:
            ledger.stop(error if isinstance(error, Stopped) else Stopped("interrupted"))
            raise


def _cases(turns: pd.DataFrame, judges: Sequence[Judge], players: Mapping[str, Mapping[str, Any]]) -> Iterator[Case]:
    """Every player's first text, then every player's second, so that a spent budget leaves fair samples."""
    queue: list[tuple[int, Case]] = []
    for question, rubric in RUBRICS.items():
        distinct = keyed(turns, question).drop_duplicates(["condition", "key"])
        for (_, name), texts in distinct.groupby(["condition", "player"]):
            panel = [judge for judge in judges if judge.may_score(players.get(name, {}))][: rubric.most_judges]
            for place, turn in enumerate(texts[: rubric.most_texts].itertuples()):
                queue += [(place, Case(question, turn, judge)) for judge in panel]
    return (case for _, case in sorted(queue, key=lambda entry: entry[0]))


def _verdict(case: Case, model: Model) -> Verdict:
    question, turn, judge = case
    form = _form(RUBRICS[question])
    conversation = Conversation(model, RUBRICS[question].messages(turn, instructions(judge.mode, form)), form)
    answer = conversation.answer() or {"score": None}
    costs = [call["cost"] for call in conversation.trace]
    about = {"key": turn.key, "question": question, "player": turn.player, "judge": judge.model, "family": judge.family}
    return Verdict(**about, **answer, cost=None if None in costs else sum(costs))


def _form(rubric: Rubric) -> Form[dict[str, Any]]:
    words = {str(verdict).lower(): score for verdict, score in rubric.scores.items()}

    def read(given: dict[str, Any]) -> dict[str, Any]:
        if (score := words.get(str(given.get("verdict")).lower())) is None:
            raise ValueError(f"the field 'verdict' must be {' or '.join(words)}")
        phrases = given["phrases"][:3] if isinstance(given.get("phrases"), list) else []
        return {"score": score, "justification": str(given.get("justification") or ""), "phrases": [*map(str, phrases)]}

    return Form("give_verdict", "Give your verdict.", record(rubric.fields), read)
