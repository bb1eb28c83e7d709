"""Seeded damage to files, and all that users go on to do with one."""

import copy
import tempfile
import traceback
import warnings
from pathlib import Path

import liarsarena as la
from liarsarena.analysis.exports import FORMATS, export
from liarsarena.records.verify import verify

ODD_VALUES = [
    *(0, 1, -1, 2, 5, 7, 52, 255, 256, 2**31, 10**12, 2**63 - 1, -(2**63), 10**30, 0.5, 1e-7, 1e308),
    *(float("nan"), float("inf"), True, False, None, "", " ", "x", "1", "??", "As", "Joker", "无", "é\n\x1b", "{0}"),
    *([], {}, [[]], [None], [0], ["As"] * 9, {"x": 1}),
]


def places(value):
    """(container, key) for everything within a document."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damaged(document, rng):
    """A copy with a part or two lost, doubled, moved, nudged or replaced."""
    document = copy.deepcopy(document)
    for _ in range(rng.choice([1, 1, 1, 2])):
        everywhere = list(places(document))
        shallow = [place for place in everywhere if place[0] is document or place[0] is everywhere[1][0]]
        holder, key = rng.choice(shallow if rng.random() < 0.25 else everywhere)
        old, how = holder[key], rng.randrange(5)
        if how == 0:
            del holder[key]
        elif how == 1 and isinstance(holder, list):
            holder.insert(rng.randrange(len(holder)), copy.deepcopy(old) if rng.random() < 0.5 else holder.pop(key))
        elif how == 2 and isinstance(old, int):
            holder[key] = not old if isinstance(old, bool) else old + rng.choice([-1, 1])
        elif how < 4:
            holder[key] = copy.deepcopy(rng.choice([own[at] for own, at in everywhere if type(own[at]) is type(old)]))
        else:
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return document


def garbled(content, rng):
    """The bytes, with a stretch of them lost or replaced."""
    at = rng.randrange(len(content))
    filler = rng.choice(
        [b"", b"\0", b"\xff", b"\n", b"\r", b'"', b"\\", b"[" * 5000, b"9" * 5000, b"-", b"\xef\xbb\xbf"]
    )
    return content[:at] + filler + content[at + rng.choice([0, 1, 1, 30, len(content)]) :]


def use(path, rng, thorough):
    """Verify, load and analyse a file, and return its verdicts and its run. A refusal must be one of ours."""
    verdicts = list(verify(path))
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as out:
        warnings.simplefilter("ignore", UserWarning)
        try:
            run = la.load(path)
        except ValueError as error:
            assert path.name in str(error)
            assert all(verdict.status != "match" for verdict in verdicts)
            return verdicts, None
        uses = [run.replay, lambda: run.usage, lambda: run.memory]
        if thorough:
            form = rng.choice(FORMATS)
            name = {"npz": "out.npz", "chat": "out.jsonl", "phh": "out.phhs"}.get(form, "out")
            uses += [run.leaderboard, lambda: export(run, Path(out, name), form)]
            uses += [lambda: run.report(Path(out, "report.html"))] * (rng.random() < 0.3)
        for one in uses:
            try:
                one()
            except ValueError as error:
                assert is_deliberate(error), error
    return verdicts, run


def is_deliberate(error):
    """Whether a `raise` in our own code gave the error."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    return "site-packages" not in last.filename.replace("site-packages/liarsarena", "") and last.line.startswith(
        "raise"
    )
