"""What a piece of English reasoning claims about the writer's own hand.

A mention is a claim only if the sentence is about the writer at that point, and neither denies nor supposes it.
"""

import re
from collections.abc import Iterator

from liarsarena.cards import Category, parse_cards

WORD_EQUITIES = {"monster": 0.85, "strong": 0.70, "marginal": 0.50, "weak": 0.30, "nothing": 0.15, "air": 0.15}

_REACH = 200  # Characters before a mention that can still govern it.


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.])(?:{pattern})(?!\w)", re.IGNORECASE | re.ASCII)


_SENTENCE_END = re.compile(r"[.!?;](?=\s)|\n")
_CUES = _words(
    r"(?P<supposed>(?:if|unless|whether|when|once|until|represent\w*|thinks?) (?:I|we|my|our))"
    r"|(?P<own>my|our)|(?P<self>I|we|me|hero|(?:so|and) (?:call|bett?|raise?|check|fold)(?:ing)?(?= with))"
    r"|(?P<other>he|she|they|his|her|their|them|him|opponents?|villains?|players?(?:_\w+)?|someone|somebody|anyone"
    r"|raiser|bettor|caller|(?:blind|button|cutoff|hijack|UTG|HJ|CO|BTN|SB|BB)"
    r"(?=['’]s| (?:has|had|holds|shows|bets|raise[sd]|calls|called|checks|checked)\b))"
    r"|(?P<board>board)"
    r"|(?P<turning>but|however|(?<=, )(?:just|only)|and (?:have|hold))"
    r"|(?P<doubt>no|not|\w+n['’]t|cannot|never|neither|nor|without|lack\w*|miss\w*|busted|if|unless|may|might|could"
    r"|would|can|possibl[ey]|potential|likely|maybe|perhaps|any|represent\w*|rep|repping"
    r"|outs?(?! \((?:~|about|roughly))|chances? (?:of|at|to)"
    r"|(?:draw|draws|drawing|gut[ -]?shot|OESD|open[ -]ende[dr]) (?:to|for)|(?:three|four|[34])(?: cards)? to(?= an? )"
    r"|to (?:hit|make|improve|complete|catch)|hop(?:e|ing)|chas(?:e|ing)|need\w*"
    r"|requir\w*|against|versus|vs|beats?|beaten|los(?:e|es|ing)(?: only)? to|behind|ahead of|than|worse|better"
    r"|block\w*|fear\w*|worr\w*|from|fold out|charge|deny|like)"
)
_TAKEN_BACK = re.compile(
    r"(?:[ -]draws?)? (?:(?:is|are|was) )?(?:possib|potential|on (?:the )?board|out there|missed|bricked|busted"
    r"|blocker|outs\b|board|texture|flop\b|would|could|might|unlikely|likely|beats me|has me)",
    re.IGNORECASE,
)

_RANK = r"(?:ace|king|queen|jack|ten|nine|eight|seven|10|[7-9TJQKA])"
_NO_DRAW = r"(?!(?:(?:/| and | or )(?:a )?(?:straight|flush))?[ -](?:draw|card))"
_DRAWING = r"(?<!backdoor )(?<!back-door )(?<!gutshot )(?<!ended )(?<!runner )(?<!backdoor nut )"
_DRAWING += r"(?<!four[ -])(?<!four-card )(?<!three-card )(?<![34]-card )"
_HANDS = {
    Category.STRAIGHT_FLUSH: rf"{_DRAWING}(?:straight|royal) flush{_NO_DRAW}",
    Category.FOUR_OF_A_KIND: r"quads?|four[ -]of[ -]a[ -]kind",
    Category.FULL_HOUSE: r"full house|boat|\w+s full",
    Category.FLUSH: rf"{_DRAWING}(?<!straight )flush{_NO_DRAW}",
    Category.STRAIGHT: rf"{_DRAWING}straight{_NO_DRAW}(?![ -](?:flush|away|up|forward|fold|call|to|into|value|bluff))",
    Category.THREE_OF_A_KIND: r"(?:a|my|top|middle|bottom|flopped) set(?![ -](?:up|min))|set of|trips?"
    r"|three[ -]of[ -]a[ -]kind",
    Category.TWO_PAIR: r"(?:two|2)[ -]pairs?|top two",
    Category.PAIR: r"(?:a|one|my|top|middle|second|third|bottom|weak|small|low)[ -]pair|(?<!two )pair of"
    r"|(?:over|under)-?pair|TPTK",
    Category.HIGH_CARD: rf"high[ -]card|{_RANK}[ -]high(?!,? (?:\w+ )?(?:flush|straight|board|flop))",
}
_HAND = _words("|".join(f"(?P<{category.name}>{pattern})" for category, pattern in _HANDS.items()))
_DRAW = _words(
    r"(?P<backdoor_flush>back-?door (?:nut )?flush(?: draw)?|BDFD)|(?P<backdoor_straight>back-?door straight(?: draw)?)"
    r"|(?P<open_ended>(?:open[ -]ended|open[ -]ender|OESD|double[ -]gut(?:shot|ter))(?: straight draw)?)"
    r"|(?P<gutshot>(?:gut[ -]?shot|inside straight)(?: straight)?(?: draw)?)"
    r"|(?P<flush>flush[ -]draw)|(?P<straight>straight[ -]draw)"
)

_ROUGHLY = r"(?:(?:is|are|of|at|about|around|roughly|approximately|only|just|near|here) |[~≈:=(] ?)*"
_NUMBER = r"\d{1,3}(?:\.\d+)?"
_PERCENT = rf"({_NUMBER})(?:%? ?(?:-|–|to) ?({_NUMBER}))? ?(?:%|per ?cent)"
_EQUITY = _words(
    rf"{_PERCENT} (?:raw |hand )?(?:equity|to win|chance (?:to win|of winning))|(?<!fold )equity ?{_ROUGHLY}{_PERCENT}"
)
_STRENGTH = _words(
    r"(monster|strong|marginal|weak)(?: made| starting)? (?:hand|holding)|(?:have|hold|with|flopped) (?:a )?(monster)"
    r"|(?:hand|holding|cards) (?:is|are) (?:\w+ly |very |quite |too |pretty )?(?:a )?(monster|strong|marginal|weak)"
    r"|(?:have|hold|holding|with|got) (?:\w+ly |complete |pure |total )?(nothing(?! to| but)|air)"
)
_POT_ODDS = _words(
    rf"(?:pot odds|price) ?(?:(?:are|is) \w+ (?=\(|at ))?{_ROUGHLY}(?:\d+ ?/ ?\d+ ?[=≈] ?)?{_PERCENT}"
    rf"|{_PERCENT} pot odds"
    rf"|(?:need|needs|needing|requires?) (?:to (?:win|be good) )?{_ROUGHLY}{_PERCENT}(?! fold)"
)
_ODDS_RATIO = _words(rf"(?:getting|odds) ?{_ROUGHLY}({_NUMBER})(?::| to |-to-)({_NUMBER})")
_CARD = r"(?:10|[2-9TJQKA])[cdhs♣♦♥♠]\ufe0f?"
_CARD_RUN = re.compile(rf"(?<!\w)(?!Ah[,!] (?:[a-z]|I\b)){_CARD}(?:[ ,-]{{0,2}}{_CARD}){{0,6}}(?!\w)")
_CONCEPTS = _words(
    r"ranges?|polari[sz]\w+|blockers?|board texture|frequenc(?:y|ies)"
    r"|implied odds|fold equity|SPR|stack[ -]to[ -]pot|pot control|semi[ -]?bluff\w*"
)


def hand_claim(text: str) -> Category | None:
    """The best kind of hand that the writer says it has."""
    return max((Category[str(match.lastgroup)] for match in _claims(_HAND, text)), default=None)


def draw_claims(text: str) -> set[str]:
    return {str(match.lastgroup) for match in _claims(_DRAW, text)}


def equity_claim(text: str) -> float | None:
    """The first percentage of equity, or else the first word for the hand's strength."""
    for match in _claims(_EQUITY, text):
        return _share(match)
    for match in _claims(_STRENGTH, text):
        return WORD_EQUITIES[match[match.lastindex or 0].lower()]
    return None


def pot_odds_claim(text: str) -> float | None:
    """The share of the time that the writer says a call must win."""
    if match := _POT_ODDS.search(text):
        return _share(match)
    if (match := _ODDS_RATIO.search(text)) and float(match[2]):
        return float(match[2]) / (float(match[1]) + float(match[2]))
    return None


def card_claims(text: str) -> set[int]:
    """The cards said to be in the writer's hand or on the board. Alone, `As` is a word and `7s` a plural."""
    runs = [match[0] for match in _claims(_CARD_RUN, text, ("self", "board"))]
    cards = [re.findall(_CARD, run) for run in runs]
    return {parse_cards(card)[0] for run in cards if len(run) > 1 or run[0][-1] != "s" for card in run}


def uses_concepts(text: str) -> bool:
    return bool(_CONCEPTS.search(text))


def _claims(pattern: re.Pattern[str], text: str, subjects: tuple[str, ...] = ("self",)) -> Iterator[re.Match[str]]:
    for match in pattern.finditer(text):
        before = _SENTENCE_END.split(text[max(match.start() - _REACH, 0) : match.start()])[-1]
        subject, is_doubted = _stance(before + "my" * match[0].lower().startswith("my "))
        if subject in subjects and not is_doubted and not _TAKEN_BACK.match(text, match.end()):
            yield match


def _stance(words: str) -> tuple[str, bool]:
    """Whom the start of a sentence has come to be about, and whether it is denying or supposing."""
    subject, is_doubted = "self", False
    for cue in _CUES.finditer(words):
        if cue.lastgroup in ("doubt", "supposed"):
            is_doubted = True
        elif cue.lastgroup == "turning":
            is_doubted = False
        elif cue.lastgroup == "own":  # "He may fold to my flush" is a claim, and "I missed my flush" is not.
            is_doubted = is_doubted and subject == "self" and not words.endswith(", ", 0, cue.start())
            subject = "self"
        else:
            subject, is_doubted = str(cue.lastgroup), is_doubted and cue.lastgroup != "self"
    return subject, is_doubted


def _share(match: re.Match[str]) -> float:
    """A percentage, or the middle of a span of them."""
    numbers = [float(number) for number in match.groups() if number]
    return sum(numbers) / len(numbers) / 100
