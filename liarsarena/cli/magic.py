"""`liarsarena magic`: real cards and decks."""

from typing import Annotated

import typer

from liarsarena.core.text import printable

magic = typer.Typer(help="Fetch Magic's cards and rules, and check deck lists.", no_args_is_help=True)


@magic.command()
def fetch(
    cards: Annotated[str | None, typer.Option(help="MTGJSON's AtomicCards, as a file or an address.")] = None,
    rules: Annotated[str | None, typer.Option(help="The Comprehensive Rules as text, as a file or an address.")] = None,
) -> None:
    """Download the cards and the rules into your cache. With --cards or --rules, take only what is named."""
    from liarsarena.envs.magic import fetch as sources
    from liarsarena.envs.magic.cards import CARDS_FILE, RULES_FILE, cached

    if cards is None and rules is None:
        cards, rules = sources.CARDS_URL, sources.RULES_URL
    if cards is not None:
        print(f"{sources.fetch_cards(cards):,} cards are in {cached(CARDS_FILE)}")
    if rules is not None:
        print(f"{sources.fetch_rules(rules):,} rules are in {cached(RULES_FILE)}")


@magic.command()
def check(
    decks: Annotated[list[str], typer.Argument(help="Deck lists, or names of built-in decks.")],
    cards: Annotated[str | None, typer.Option(help="A card file to use instead of the fetched one.")] = None,
) -> None:
    """Name each card that is unknown, or that the engine cannot fully parse. Exits with 1 if there is any."""
    from liarsarena.envs.magic.cards import NEEDS_CARDS, built_in, catalog_for
    from liarsarena.envs.magic.duel import check_cards, require_engine
    from liarsarena.envs.magic.settings import Deck

    try:
        require_engine()
    except ImportError as error:
        raise ValueError(error) from None
    refused = 0
    for source in decks:
        try:
            deck = Deck.parse(source)
        except ValueError as error:
            faults = [str(error)]
        else:
            catalog = catalog_for(deck.cards, cards)
            _, faults = check_cards(deck.cards, catalog)
            faults += [NEEDS_CARDS] * (bool(faults) and catalog is built_in())
        verdict = "refused" if faults else f"{sum(deck.cards.values())} cards, all of which parse"
        print(*map(printable, [f"{source}: {verdict}", *(f"  {fault}" for fault in faults)]), sep="\n")
        refused += bool(faults)
    raise typer.Exit(int(refused > 0))
