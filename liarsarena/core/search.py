"""Keyword search over short texts."""

import re
from collections.abc import Sequence
from math import log


def best_matches(query: str, texts: Sequence[str], count: int) -> list[str]:
    """Up to `count` texts that hold words of the query, best first. A rare word counts for more than a common one."""
    folded, scores = [text.casefold() for text in texts], [0.0] * len(texts)
    for word in dict.fromkeys(re.findall(r"\w+", query.casefold())[:50]):
        holders = [index for index, text in enumerate(folded) if word in text]
        for index in holders:
            scores[index] += log(1 + len(texts) / len(holders))
    best = sorted(range(len(texts)), key=lambda index: -scores[index])[:count]
    return [texts[index] for index in best if scores[index]]
