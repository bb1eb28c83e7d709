// The table of Magic in a report's replay viewer. Events do not tell of untapping, so a card is marked by what it did.
// Nor do they say where a revealed card lies, so in a hand it stays face down.

const STARTING_LIFE = 20;
const COMBAT = ["declare attackers", "declare blockers", "combat damage", "end of combat"];

/** From `@12 Name`, a bare id or name, or `a card` for one that is not shown. */
function cardOf(label) {
  const [, id, name] = /^(@\d+)? ?(.*)$/s.exec(label);
  return { id, name: name === "a card" ? undefined : name, counters: new Map() };
}

class Duel {
  sides = times(2, () => ({ life: STARTING_LIFE, handSize: 0, hand: [], battlefield: [], graveyard: [], exile: [] }));
  stack = [];
  tokens = new Set();
  chosen = []; // The ids in the latest run of decisions, which say what a seat puts away in secret.

  get permanents() {
    return this.sides.flatMap(({ battlefield }) => battlefield);
  }

  find(label) {
    const { id } = cardOf(String(label));
    return id && [...this.permanents, ...this.stack].find((card) => card.id === id);
  }

  mark(labels, marks) {
    for (const label of labels) Object.assign(this.find(label) || {}, marks);
  }

  /** Takes a card out of a list, and returns it if it was there. */
  take(cards, { id, name }) {
    let place = cards.findIndex((card) => id && card.id === id);
    if (place < 0 && cards !== this.stack) place = cards.findIndex((card) => name && card.name === name);
    return place < 0 ? undefined : cards.splice(place, 1)[0];
  }

  leaveHand(side, card) {
    side.handSize -= 1;
    const id = this.chosen.find((id) =>
      side.hand.some((held) => held.id === id && (!card.name || held.name === card.name)),
    );
    const taken = this.take(side.hand, id ? { id } : card);
    if (!taken && !card.name) side.hand = []; // It could have been any of them.
  }

  move(side, { card: label, new: id, from, to }) {
    const card = cardOf(label);
    if (from === "hand") this.leaveHand(side, card);
    else if (from === "stack") this.take(this.stack, card);
    else if (from === "battlefield") this.sides.some(({ battlefield }) => this.take(battlefield, { id: card.id }));
    else if (from in side) this.take(side[from], card);
    const isToken = this.tokens.has(card.id);
    if (to === "hand") side.handSize += isToken ? 0 : 1;
    else if (to in side && !isToken) side[to].push({ ...card, id });
  }

  /** A spell's event does not say where it came from: the hand, unless only another zone can have held it. */
  cast(seat, card) {
    const side = this.sides[seat];
    const isChosen = (held) => this.chosen.includes(held.id) && held.name === card.name;
    const elsewhere = [side.graveyard, side.exile].find((cards) => cards.some(isChosen));
    if (elsewhere) this.take(elsewhere, elsewhere.find(isChosen));
    else this.leaveHand(side, card);
    this.stack.push({ ...card, seat });
  }

  apply({ kind, seat, data }) {
    const side = this.sides[seat];
    const followsDecision = this.latestKind === "decision";
    this.latestKind = kind;
    if (kind === "decision") {
      this.chosen = [...(followsDecision ? this.chosen : []), ...data.objects];
    } else if (kind === "setup") {
      this.sides.forEach((side, seat) => (side.deck = data.decks[seat]));
    } else if (kind === "round_start") {
      Object.assign(this, { active: seat, step: "" });
      for (const card of this.permanents) Object.assign(card, { damage: 0, combat: "" });
      for (const card of side.battlefield) card.isUsed = false;
    } else if (kind === "step") {
      this.step = data.step;
      if (!COMBAT.includes(data.step)) for (const card of this.permanents) card.combat = "";
    } else if (kind === "mulligan") {
      Object.assign(side, { hand: [], handSize: 0 });
    } else if (kind === "draw") {
      side.handSize += data.count;
    } else if (kind === "see" && data.zone === "hand") {
      const { hand } = this.sides[data.owner];
      hand.push(...data.cards.map(cardOf).filter(({ id }) => !hand.some((held) => held.id === id)));
    } else if (kind === "move") {
      this.move(side, data);
    } else if (kind === "play_land") {
      if (!this.find(data.card))
        this.move(side, { ...data, new: cardOf(data.card).id, from: "hand", to: "battlefield" });
      this.mark([data.card], { isLand: true });
    } else if (kind === "token") {
      side.battlefield.push(cardOf(data.card));
      this.tokens.add(cardOf(data.card).id);
    } else if (kind === "cast") {
      this.cast(seat, cardOf(data.card));
    } else if (kind === "activate" || kind === "trigger") {
      this.stack.push({ ...cardOf(data.card), seat, name: cardOf(data.source).name, text: data.text });
    } else if (kind === "resolve" || kind === "counter") {
      this.take(this.stack, cardOf(data.card));
    } else if (kind === "mana" || kind === "tap" || kind === "untap") {
      this.mark(data.cards ?? [data.card], { isUsed: kind !== "untap" });
    } else if (kind === "attack" || kind === "block") {
      this.mark(data.cards, { combat: kind === "attack" ? "attacks" : `blocks ${cardOf(data.target).id ?? ""}` });
    } else if (kind === "damage" && this.find(data.target)) {
      const card = this.find(data.target);
      card.damage = (card.damage ?? 0) + data.amount;
    } else if (kind === "counters" && this.find(data.target)) {
      const { counters } = this.find(data.target);
      counters.set(data.kind, (counters.get(data.kind) ?? 0) + data.change);
    } else if (kind === "size") {
      data.cards.forEach((card, index) => this.mark([card], { size: data.sizes[index] }));
    } else if (kind === "life") {
      side.life = data.life;
    }
  }
}

function tile({ id, name, text, size, combat, damage, counters, isUsed, isLand }) {
  const marks = [
    combat,
    damage && `${damage} damage`,
    ...[...counters].map(([kind, count]) => count && `${count} × ${kind}`),
  ];
  const looks = [isUsed && "used", isLand && !size && "land", combat && "fighting"].filter(Boolean).join(".");
  const face = h(
    `span.tile.${looks}`,
    h("b", name ?? "Face down"),
    h("small", id, text && " ability"),
    size && h("span.size", size),
    marks.filter(Boolean).map((mark) => h("em", mark)),
  );
  face.title = text ?? name ?? "";
  return face;
}

function sideOf({ life, deck, hand, handSize, battlefield, graveyard, exile }, seat, scene) {
  const pile = (zone, cards) => {
    const line = h(`small.${zone}`, `${zone} ${cards.length}`);
    line.title = cards.map(({ name }) => name ?? "a card").join("\n");
    return line;
  };
  const [lands, others] = [true, false].map((isLand) => battlefield.filter((card) => Boolean(card.isLand && !card.size) === isLand));
  const name = plate(
    scene,
    seat,
    h("span.life", life),
    h("small", deck),
    pile("graveyard", graveyard),
    pile("exile", exile),
  );
  const side = h(
    "div.side",
    name,
    h(
      "div.zones",
      h("div.row.battlefield", others.map(tile)),
      h("div.row.battlefield.lands", lands.map(tile)),
      h("div.row.hand", hand.map(tile), times(handSize - hand.length, faceDown)),
    ),
  );
  side.dataset.seat = seat;
  return side;
}

drawings.set("magic", {
  joins: ["setup", "see"],
  draw(events, scene) {
    const duel = new Duel();
    for (const event of events) duel.apply(event);
    const near = scene.seat ?? 0;
    const moment = `${scene.names[duel.active]}'s turn${duel.step ? `, ${duel.step}` : ""}`;
    const stack = h("div.row.stack", duel.stack.length > 0 && h("small", "Stack"), duel.stack.map(tile));
    const [far, own] = [1 - near, near].map((seat) => sideOf(duel.sides[seat], seat, scene));
    return h("div.magic", far, h("div.between", h("p", moment), stack), own);
  },
});
