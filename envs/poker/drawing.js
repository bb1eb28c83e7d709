// The hold'em table in a report's replay viewer.

const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };
const MOVES = ["fold", "check", "call", "bet", "raise"];

/** The hand so far. `pot` leaves out this street's bets. */
function handAfter(events) {
  const hand = { seats: [], board: [], pot: 0 };
  const collectBets = () => {
    for (const seat of hand.seats) {
      hand.pot += seat.bet;
      seat.bet = 0;
      if (!seat.isGone) seat.said = seat.isAllIn ? "all in" : "";
    }
  };
  for (const { kind, seat: index, data } of thisRound(events)) {
    const seat = hand.seats[index];
    if (kind === "round_start") {
      hand.start = data;
      hand.seats = data.stacks.map((stack) => ({ stack, bet: 0, cards: stack ? ["??", "??"] : [], isGone: !stack }));
    } else if (kind === "hole_cards") {
      seat.cards = data.cards;
    } else if (kind === "ante" || kind === "blind" || MOVES.includes(kind)) {
      const chips = data.added ?? data.amount;
      seat.stack -= chips;
      if (kind === "ante") hand.pot += chips;
      else seat.bet += chips;
      seat.isAllIn = data.all_in;
      seat.isGone = kind === "fold";
      seat.said = data.all_in ? "all in" : kind;
    } else if (kind === "board") {
      collectBets();
      hand.board.push(...data.cards);
    } else if (kind === "show") {
      if (hand.seats.some(({ bet }) => bet)) collectBets();
      Object.assign(seat, { cards: data.cards, shown: data.hand });
    } else if (kind === "refund" || kind === "win") {
      collectBets();
      hand.pot -= data.amount;
      seat.stack += data.amount;
      if (kind === "win") seat.won = (seat.won ?? 0) + data.amount;
    } else if (kind === "bust") {
      Object.assign(seat, { isGone: true, said: "out" });
    } else if (kind === "round_end") {
      hand.seats.forEach((seat, index) => (seat.net = data.rewards[index]));
    }
  }
  return hand;
}

function card([rank, suit]) {
  if (!(suit in SUITS)) return faceDown();
  const face = h(`span.card.suit-${suit}`, h("b", rank === "T" ? "10" : rank), SUITS[suit]);
  face.dataset.card = rank + suit;
  return face;
}

function remark({ net, won, shown, said, cards }) {
  if (net) return h(net > 0 ? "small.gain" : "small.loss", signed(net));
  if (won) return h("small.gain", `wins ${number(won)}`);
  return h("small", shown || said || (cards.length ? "\u00a0" : "out"));
}

// Cents are not exact in binary, and what is left of them must not show as −0.
const chips = (amount) => number(Math.abs(amount));

drawings.set("poker", {
  joins: ["ante", "blind", "hole_cards"],
  draw(events, scene) {
    const { seats, board, pot, start } = handAfter(events);
    const felt = h(
      "div.felt",
      h("p.pot", "Pot ", h("b", chips(seats.reduce((sum, { bet }) => sum + bet, pot)))),
      h(
        "div.cards.board",
        times(5, (place) => (board[place] ? card(board[place]) : h("span.card.blank"))),
      ),
      start && h("p.blinds", `Blinds ${number(start.small_blind)} / ${number(start.big_blind)}`),
    );
    const places = seats.map((seat, index) => {
      const button = index === start.button && h("span.button", "D");
      const name = plate(scene, index, h("span.stack", chips(seat.stack)), remark(seat), button);
      return [
        seat.bet > 0 && atSeat(scene, index, 0.56, h("span.bet", number(seat.bet))),
        atSeat(scene, index, 1, h(`div.seat.${seat.isGone ? "gone" : ""}`, h("div.cards", seat.cards.map(card)), name)),
      ];
    });
    return h("div.ring.poker", felt, places);
  },
});
