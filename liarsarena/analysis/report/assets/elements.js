// Building blocks for the viewer and for each game's drawing. Text only ever enters the page as a text node.

/** `h("div.seat.out", child, "text")`. Children may be nested in arrays, and null, undefined and false are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function styled(element, variables) {
  for (const [name, value] of Object.entries(variables)) element.style.setProperty(`--${name}`, value);
  return element;
}

function number(value, signDisplay = "auto") {
  return value.toLocaleString("en", { maximumFractionDigits: 2, signDisplay }).replace("-", "−");
}

const signed = (value) => number(value, "exceptZero");
const times = (count, make) => Array.from({ length: Math.max(count, 0) }, (_, index) => make(index));
const faceDown = () => h("span.card.face-down");

/** The events of the round in play. */
function thisRound(events) {
  const { round } = events.at(-1);
  return events.slice(events.findLastIndex((event) => event.round !== round) + 1);
}

/** A seat's name in its colour, above whatever the game has to say of it. */
function plate(scene, seat, ...details) {
  const name = h("span.name", scene.names[seat]);
  name.title = scene.names[seat];
  return h(`div.plate.${scene.colours[seat]}.${seat === scene.actor ? "acting" : ""}`, name, details);
}

/** Puts an element at a seat's place, `reach` of the way from the centre. The watching seat is at the bottom. */
function atSeat(scene, seat, reach, element) {
  const angle = (2 * Math.PI * (seat - (scene.seat ?? 0))) / scene.names.length;
  element.classList.add("placed");
  element.dataset.seat = seat;
  return styled(element, { x: -Math.sin(angle) * reach, y: Math.cos(angle) * reach });
}

/**
 * By game: `{ joins, draw(events, scene) }`.
 *
 * `draw` returns the table after `events`, which are only those that the watcher has seen so far. `scene` has the
 * `names` and `colours` by seat, the `seat` that watches (null sees all) and the `actor` of this step.
 * An event whose kind is in `joins` is part of the step before it.
 */
const drawings = new Map();

/** For a game with no drawing of its own: each seat with the last thing that it did. */
const plainDrawing = {
  joins: [],
  draw(events, scene) {
    const round = thisRound(events);
    const latest = (seat) => round.findLast((event) => event.seat === seat && event.text)?.text;
    return h(
      "div.ring.plain",
      h("div.felt", h("p", latest(null))),
      scene.names.map((_, seat) => atSeat(scene, seat, 1, h("div.seat", plate(scene, seat, h("small", latest(seat)))))),
    );
  },
};
