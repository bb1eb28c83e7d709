// What a player thought and wrote down, as far as the watcher has seen it.

const isThought = ({ kind, data }) => ["decision", "reflection"].includes(kind) && "calls" in data;
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** The titles of the folds that the reader has opened, which stay open from step to step. */
const openFolds = new Set();

function fold(title, ...children) {
  const details = h("details", h("summary", title), children);
  details.open = openFolds.has(title);
  details.addEventListener("toggle", () => (details.open ? openFolds.add(title) : openFolds.delete(title)));
  return details;
}

/** The latest decision or reflection of this round, with its model calls. */
function reasoningPanel(events, scene) {
  const thought = thisRound(events).findLast(isThought);
  if (!thought) return h("p.empty", "No reasoning so far.");
  const { reasoning, calls } = thought.data;
  const prompt = calls[0]?.prompt ?? [];
  return [
    h(`p.who.${scene.colours[thought.seat]}`, thought.text),
    reasoning && h("blockquote", reasoning),
    prompt.length > 0 &&
      fold(
        "Prompt",
        prompt.map(({ role, content }) => [h("small", role), h("pre", asText(content))]),
      ),
    calls.map(callPanel),
  ];
}

function callPanel(call) {
  const figures = [
    call.model,
    call.input_tokens != null && `${number(call.input_tokens)} tokens in`,
    call.output_tokens != null && `${number(call.output_tokens)} out`,
    call.latency != null && `${number(call.latency)} s`,
    call.cost != null && `cost ${Number(call.cost).toPrecision(2)}`,
  ];
  return h(
    "div.call",
    h("small", figures.filter(Boolean).join(" · ")),
    call.thinking && fold("Thinking", h("pre", asText(call.thinking))),
    call.text && h("pre", call.text),
    call.tools?.map((tool) => h("pre.tool", h("b", asText(tool.name)), " ", asText(tool.arguments))),
    call.results?.map((result) => h("pre.result", asText(result))),
    call.rejected && h("p.rejected", `Rejected: ${asText(call.rejected)}`),
  );
}

/** One seat's notes, each with the changes of its latest rewrite. With all seen, that is the seat that last thought. */
function notesPanel(events, scene) {
  const seat = scene.seat ?? events.findLast((event) => isThought(event) || event.kind === "note")?.seat;
  const notes = events.filter((event) => event.kind === "note" && event.seat === seat);
  if (!notes.length)
    return h("p.empty", seat == null ? "No notes so far." : `${scene.names[seat]} has no notes so far.`);
  return [null, ...scene.names.keys()].map((about) => {
    const [latest, previous] = notes.filter(({ data }) => (data.about ?? null) === about).reverse();
    if (!latest) return null;
    latest.changes ??= changes(previous?.data.text ?? "", latest.data.text);
    const subject = about === null ? "'s notebook" : ` on ${scene.names[about]}`;
    const when = latest.data.after_round === 0 ? "at the start" : `after ${scene.roundName} ${latest.round}`;
    return [
      h(`p.who.${scene.colours[seat]}`, scene.names[seat], subject, h("small", when)),
      h(
        "p.note",
        latest.changes.map(({ tag, text }) => h(tag, text)),
      ),
    ];
  });
}
