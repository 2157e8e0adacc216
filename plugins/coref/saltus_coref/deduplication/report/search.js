// Finds the records that a query means.

const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "")
  .replace(/[^\0-~]/g, (letter) => data.letters[letter] ?? letter).replaceAll("ς", "σ");
const squeezed = (text) => text.replace(/[\p{P}\p{S}\u02bc ]/gu, "");
const [WHOLE_VALUE, PHRASE, WORDS, SCATTERED, NONE] = [0, 1, 2, 3, 4];

// A record's values, one a line, as they are and without spaces or punctuation.
function searchText(record) {
  if (!record.searched) {
    const text = folded(["", record.name, record.source ?? "", record.text, ...record.cells.map((each) => each.join("")), ""].join("\n"));
    record.searched = { text, packed: squeezed(text), joined: text.replace(/[\p{P}\p{S}\u02bc]/gu, "").replace(/(?<=\d) +(?=\d)/g, "") };
  }
  return record.searched;
}

// Returns functions that rank a record, and an entity, by how well they match. Lower is better.
function ranking(typed) {
  const query = folded(typed);
  const phrase = squeezed(query);
  const words = query.split(/\s+/).map((word) => [word, squeezed(word) || word, word.split(/\p{P}+/u).join(" ").trim() || word]);
  const holds = (record, [word, bare, spaced]) => {
    const { text, joined } = searchText(record);
    return text.includes(word) || joined.includes(bare) || text.includes(spaced);
  };
  function ofRecord(record) {
    const { packed } = searchText(record);
    if (phrase && packed.includes(`\n${phrase}\n`)) return WHOLE_VALUE;
    if (!words.every((word) => holds(record, word))) return NONE;
    return packed.includes(phrase) ? PHRASE : WORDS;
  }
  function ofEntity({ records }) {
    const best = records.reduce((least, record) => Math.min(least, ofRecord(record)), NONE);
    return best === NONE && words.every((word) => records.some((record) => holds(record, word))) ? SCATTERED : best;
  }
  return { ofRecord, ofEntity };
}

const ranked = (items, rank) => items.map((item) => [rank(item), item]).filter(([at]) => at < NONE)
  .sort(([a], [b]) => a - b).map(([, item]) => item);
