// The table of Liar's Bar in a report's replay viewer.

const CHAMBERS = 6;
const HAND_SIZE = 5;
const TARGETS = { Q: "Queens", K: "Kings", A: "Aces" };

/** The round so far. A card that the watcher has not seen is null. */
function roundAfter(events) {
  const round = { seats: [] };
  const unseen = (count) => times(count, () => null);
  for (const { kind, seat: index, data } of thisRound(events)) {
    const seat = round.seats[index];
    if (kind === "round_start") {
      round.target = data.target;
      round.seats = data.alive.map((isAlive, index) => ({
        isAlive,
        shots: data.shots[index],
        hand: unseen(isAlive * HAND_SIZE),
      }));
    } else if (kind === "guns") {
      round.seats.forEach((seat, index) => (seat.bullet = data.bullets[index]));
    } else if (kind === "hand") {
      seat.hand = data.cards;
    } else if (kind === "play") {
      round.claim = { seat: index, cards: unseen(data.count) };
      Object.assign(seat, { hand: unseen(data.held), said: `plays ${data.count}` });
    } else if (kind === "cards_played") {
      round.claim.cards = data.cards;
      seat.hand = data.left;
    } else if (kind === "pass" || kind === "challenge") {
      seat.said = kind === "pass" ? "passes" : "challenges";
    } else if (kind === "reveal") {
      round.claim = { seat: index, cards: data.cards, verdict: data.lie ? "lie" : "truth" };
    } else if (kind === "shot") {
      Object.assign(seat, { shots: data.shots, isAlive: !data.hit, said: data.hit ? "is hit" : "survives" });
    } else if (kind === "talk") {
      round.talk = { seat: index, text: data.text };
    } else if (kind === "round_end" && data.winner !== null) {
      round.seats[data.winner].said = "wins";
    }
  }
  return round;
}

function card(rank, target) {
  if (rank === null) return faceDown();
  const isJoker = !(rank in TARGETS);
  const face = h(`span.card.${isJoker || rank === target ? "true" : "false"}`, h("b", isJoker ? "★" : rank));
  face.dataset.card = face.title = rank;
  return face;
}

function gun({ shots, bullet, isAlive }) {
  const fatal = isAlive ? bullet : shots - 1;
  const chamber = (index) => h(`i.${index < shots ? "fired" : ""}.${index === fatal ? "bullet" : ""}`);
  return h("span.gun", times(CHAMBERS, chamber));
}

drawings.set("liars_bar", {
  joins: ["guns", "hand", "cards_played"],
  draw(events, scene) {
    const { seats, target, claim, talk } = roundAfter(events);
    const cards = (ranks) =>
      h(
        "div.cards",
        ranks.map((rank) => card(rank, target)),
      );
    const felt = h(
      "div.felt",
      h("p.target", TARGETS[target]),
      cards(claim?.cards ?? []),
      h(
        "p.claim",
        claim && `${scene.names[claim.seat]} claims ${claim.cards.length} × ${target}`,
        claim?.verdict && h(`b.${claim.verdict}`, claim.verdict),
      ),
      h("p.talk", talk && [h("b", scene.names[talk.seat]), " ", h("q", talk.text)]),
    );
    const places = seats.map((seat, index) => {
      const name = plate(scene, index, gun(seat), h("small", seat.said ?? (seat.isAlive ? "\u00a0" : "out")));
      return atSeat(scene, index, 0.98, h(`div.seat.${seat.isAlive ? "" : "gone"}`, cards(seat.hand), name));
    });
    return h("div.ring.liars-bar", felt, places);
  },
});
