// The replay viewer. All that it shows comes from `seen`: the events that the chosen seat could see.

const part = (name) => document.getElementById(`replay-${name}`);
const { index, colours } = JSON.parse(part("index").textContent);
const colourOf = new Map(colours);
const entries = index.map(([number, pack, line, file]) => ({ number, pack, line, file }));

let entry; // The episode's line of the index.
let episode;
let seat = null; // Null sees all.
let seen = [];
let steps = []; // For each step, its `round`, and the count of seen events at its `start` and `end`.
let step = 0;
let unpacked = {};

async function load({ pack, line }) {
  if (unpacked.pack !== pack) {
    const bytes = Uint8Array.from(atob(part(`pack-${pack}`).textContent), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked = { pack, lines: new Response(stream).text().then((text) => text.split("\n")) };
  }
  const fields = JSON.parse((await unpacked.lines)[line]);
  const named = ([kind, round, seat, data, visibleTo, text], order) => ({
    kind,
    round,
    seat,
    data,
    visibleTo,
    text,
    order,
  });
  return { ...fields, events: fields.events.map(named), drawing: drawings.get(fields.game) ?? plainDrawing };
}

async function openEpisode(wanted, place = {}) {
  entry = wanted;
  const loaded = await load(wanted);
  if (entry !== wanted) return; // A later choice has overtaken this one.
  const watcher = episode?.names[seat];
  episode = loaded;
  part("episode").value = entry.number;
  part("minds").hidden = !episode.events.some((event) => isThought(event) || event.kind === "note");
  fill(
    part("seat"),
    new Option("Seeing all", ""),
    episode.names.map((name, seat) => new Option(`As ${name}`, seat)),
  );
  watchFrom(place.seat ?? episode.names.indexOf(watcher));
  goTo(place.step ?? 0);
}

/** Any seat that the episode lacks sees all. */
function watchFrom(wanted) {
  seat = episode.names[wanted] === undefined ? null : wanted;
  seen = episode.events.filter(({ visibleTo }) => seat === null || visibleTo === null || visibleTo.includes(seat));
  steps = [];
  seen.forEach((event, count) => {
    if (count > 0 && joins(seen[count - 1], event)) steps.at(-1).end += 1;
    else steps.push({ round: event.round, start: count, end: count + 1 });
  });
  const rounds = new Set(steps.map(({ round }) => round));
  const title = episode.roundName[0].toUpperCase() + episode.roundName.slice(1);
  part("round").replaceChildren();
  for (const round of rounds) part("round").add(new Option(`${title} ${round}`, round));
  part("seat").value = seat ?? "";
  part("slider").max = steps.length - 1;
}

function joins(before, event) {
  const isOneRewrite =
    before.kind === "note" && before.seat === event.seat && ["note", "reflection"].includes(event.kind);
  const addsNothing = !event.text || (event.text === before.text && !isThought(event));
  return before.round === event.round && (addsNothing || isOneRewrite || episode.drawing.joins.includes(event.kind));
}

/** Changes the seat, and stays at the same moment. */
function changeSeat(wanted) {
  const moment = seen[steps[step]?.start]?.order;
  watchFrom(wanted);
  goTo(steps.findLastIndex(({ start }) => seen[start].order <= moment));
}

function goTo(wanted) {
  step = Math.max(Math.min(wanted, steps.length - 1), 0);
  part("position").value = `${Math.min(step + 1, steps.length)} / ${steps.length}`;
  if (steps.length) show();
  else
    for (const name of ["table", "log", "reasoning", "notes"]) fill(part(name), h("p.empty", "Nothing is on record."));
}

function show() {
  const { round, start, end } = steps[step];
  const { names, roundName, drawing } = episode;
  const events = seen.slice(0, end);
  const colours = names.map((name) => colourOf.get(name) ?? "");
  const scene = { names, colours, roundName, seat, actor: seen[start].seat };
  fill(part("table"), drawing.draw(events, scene));
  fill(part("reasoning"), reasoningPanel(events, scene));
  fill(part("notes"), notesPanel(events, scene));
  fill(part("log"), logLines(round), step === steps.length - 1 && ending());
  part("log").scrollTop = part("log").scrollHeight;
  part("round").value = round;
  part("slider").value = step;
  part("link").hash = new URLSearchParams({ episode: entry.number, seat: seat ?? "all", step: step + 1 });
}

function logLines(round) {
  const first = startOf(round);
  return steps.slice(first, step + 1).map(({ start, end }, offset) => {
    const line = ({ text, visibleTo }) => text !== "" && h(visibleTo ? "p.private" : "p", text);
    const item = h(first + offset === step ? "li.now" : "li", seen.slice(start, end).map(line));
    item.addEventListener("click", () => goTo(first + offset));
    return item;
  });
}

function ending() {
  const { outcome, isCut, names, faults } = episode;
  const lines = [
    isCut ? "The rest is too long for a report: see liarsarena replay." : "The record ends here, unfinished.",
  ];
  if (outcome) {
    const { places, rewards, truncated } = outcome;
    const order = [...names.keys()].sort((one, other) => places[one] - places[other]);
    lines[0] = truncated ? "Result, cut short" : "Result";
    lines.push(...order.map((seat) => `${places[seat]}. ${names[seat]} (${signed(rewards[seat])})`));
  }
  if (seat === null) lines.push(...faults.map((fault) => `Breaks the rules: ${fault}`)); // A fault can name hidden cards.
  return h(
    "li.ending",
    lines.map((line) => h("p", line)),
  );
}

const startOf = (round) => steps.findIndex((other) => other.round === round);

function moveEpisode(by) {
  const wanted = entries[entries.indexOf(entry) + by];
  if (wanted) openEpisode(wanted);
}

const commands = {
  next: () => goTo(step + 1),
  previous: () => goTo(step - 1),
  first: () => goTo(0),
  last: () => goTo(Infinity),
  nextRound: () => goTo(steps.findLastIndex(({ round }) => round === steps[step].round) + 1),
  previousRound: () => goTo(startOf(steps[Math.max(step - 1, 0)]?.round)),
  nextEpisode: () => moveEpisode(1),
  previousEpisode: () => moveEpisode(-1),
  nextSeat: () => changeSeat((seat ?? -1) + 1),
  seeAll: () => changeSeat(null),
};
const KEYS = {
  ArrowRight: "next",
  ArrowLeft: "previous",
  ArrowDown: "nextRound",
  ArrowUp: "previousRound",
  Home: "first",
  End: "last",
  "]": "nextEpisode",
  "[": "previousEpisode",
  s: "nextSeat",
  a: "seeAll",
};

/** Keys scroll the page as usual until the table is in view, and a menu keeps its own. */
function onKey(press) {
  const command = commands[KEYS[press.key.length === 1 ? press.key.toLowerCase() : press.key]];
  const { top, bottom } = part("table").getBoundingClientRect();
  const isInView = (top + bottom) / 2 > 0 && (top + bottom) / 2 < innerHeight;
  if (!command || !episode || !isInView || press.ctrlKey || press.metaKey || press.target.matches("select")) return;
  if (press.altKey && press.key.startsWith("Arrow")) return;
  press.preventDefault();
  command();
}

/** Follows a link such as `#episode=3&seat=1&step=20`, and says whether the address was one. */
function followLink() {
  const place = new URLSearchParams(location.hash.slice(1));
  const wanted = entries.find(({ number }) => String(number) === place.get("episode"));
  if (!wanted) return false;
  const opening = openEpisode(wanted, {
    seat: parseInt(place.get("seat")),
    step: (parseInt(place.get("step")) || 1) - 1,
  });
  opening.then(() => document.getElementById("replay").scrollIntoView());
  return true;
}

/** A choice made with the mouse hands the keys back to the table. */
function onChoice(menu, choose) {
  let byMouse = false;
  menu.addEventListener("pointerdown", () => (byMouse = true));
  menu.addEventListener("blur", () => (byMouse = false));
  menu.addEventListener("change", () => {
    choose(parseInt(menu.value));
    if (byMouse) menu.blur();
  });
}

for (const { number, file } of entries)
  part("episode").add(new Option(`Episode ${number}${file && ` · ${file}`}`, number));
onChoice(part("episode"), (wanted) => openEpisode(entries.find(({ number }) => number === wanted)));
onChoice(part("round"), (round) => goTo(startOf(round)));
onChoice(part("seat"), changeSeat);
part("slider").addEventListener("input", ({ target }) => goTo(target.valueAsNumber));
for (const button of document.querySelectorAll("[data-command]")) {
  button.addEventListener("click", commands[button.dataset.command]);
}
addEventListener("keydown", onKey);
addEventListener("hashchange", followLink);
if (!followLink()) openEpisode(entries[0]);
