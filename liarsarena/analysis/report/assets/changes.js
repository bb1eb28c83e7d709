// The changes between two versions of a note, word by word.

const MOST_COMPARISONS = 25e6;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** Words with the spaces after them. The segmenter also splits languages that have no spaces. */
function wordsOf(text) {
  const words = [];
  for (const { segment } of segmenter.segment(text)) {
    if (words.length && !segment.trim()) words[words.length - 1] += segment;
    else words.push(segment);
  }
  return words;
}

/** Runs of `{ tag, text }`, where the tag is "span" for what stays, "del" or "ins". */
function changes(before, after) {
  const [old, fresh] = [wordsOf(before), wordsOf(after)];
  const runs = [];
  let [removed, added] = ["", ""];
  const keep = (text) => {
    if (removed) runs.push({ tag: "del", text: removed });
    if (added) runs.push({ tag: "ins", text: added });
    [removed, added] = ["", ""];
    if (runs.at(-1)?.tag === "span") runs.at(-1).text += text;
    else if (text) runs.push({ tag: "span", text });
  };
  let [i, j] = [0, 0];
  if (old.length * fresh.length <= MOST_COMPARISONS) {
    const shared = sharedLengths(old, fresh);
    while (i < old.length && j < fresh.length) {
      if (old[i] === fresh[j]) {
        keep(old[i]);
        [i, j] = [i + 1, j + 1];
      } else if (shared[i + 1][j] >= shared[i][j + 1]) removed += old[i++];
      else added += fresh[j++];
    }
  }
  removed += old.slice(i).join("");
  added += fresh.slice(j).join("");
  keep("");
  return runs;
}

/** At [i][j], the length of the longest sequence that the two lists share from those places on. */
function sharedLengths(old, fresh) {
  const lengths = times(old.length + 1, () => new Uint16Array(fresh.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    const [row, below] = [lengths[i], lengths[i + 1]];
    for (let j = fresh.length - 1; j >= 0; j--) {
      row[j] = old[i] === fresh[j] ? below[j + 1] + 1 : Math.max(below[j], row[j + 1]);
    }
  }
  return lengths;
}
