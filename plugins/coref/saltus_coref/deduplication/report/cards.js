// An entity's card: its records, its near misses, and their buttons.

const RECORDS = 30; // that a card shows at first. Its button then adds ten times as many.
const NAME = 19; // the room for a record's name and for its buttons, in characters
const ACTIONS = 22;
const WIDEST = 30; // a longer value takes more lines
// For each card, the functions that show the labels' state on it.
const refreshers = new WeakMap();
let drawing = []; // those of the card that is being made

// Rounded down, so that 1.00 is certain.
const confidence = (value) => (Math.floor(value * 100 + 1e-6) / 100).toFixed(2);

// `decide` is asked anew each time, since what a button means follows the other corrections.
function button(text, shortcut, decide) {
  const node = element("button", {}, text);
  node.setAttribute("aria-keyshortcuts", shortcut);
  node.addEventListener("click", () => {
    notify("");
    edit(() => toggle(decide()));
    refresh();
  });
  drawing.push(() => {
    const decision = decide();
    node.hidden = !decision;
    const pressed = Boolean(decision?.pressed());
    node.setAttribute("aria-pressed", pressed);
    node.title = (!pressed && decision?.obstacle()) || "";
    node.disabled = !decision || Boolean(node.title);
  });
  return node;
}

// The columns that most records fill are aligned, as far as there is room. The rest go below each record.
function layOut(records, room) {
  const columns = [...data.columns.keys(), ...(data.source ? [-1] : [])].map((at) => {
    const [name, pieces] = at < 0 ? [data.source, (record) => [record.source]] : [data.columns[at], (record) => record.cells[at]];
    const lengths = records.map((record) => pieces(record).join("").length).filter(Boolean);
    const width = Math.min(lengths.reduce((a, b) => Math.max(a, b), name.length), WIDEST) + 3;
    return { name, pieces, width, filled: lengths.length, rank: at < 0 ? 0 : lengths.length };
  }).filter(({ filled }) => filled);
  let left = room - NAME - ACTIONS;
  for (const column of [...columns].sort((a, b) => b.rank - a.rank)) {
    column.isAligned = column.width <= left;
    if (column.isAligned) left -= column.width;
  }
  return { aligned: columns.filter((each) => each.isAligned), rest: columns.filter((each) => !each.isAligned) };
}

const value = (pieces) => element("div", { dir: "auto" }, ...pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece)));

// `show` is given the row to mark, and returns the note under its name.
function row(record, { aligned, rest }, buttons, show) {
  const note = element("span", { className: "faint" });
  const below = rest.filter(({ pieces }) => pieces(record).join("")).map(({ name, pieces }) =>
    element("span", {}, element("bdi", { className: "faint" }, name), value(pieces(record))));
  if (record.text) below.push(element("div", { dir: "auto", className: "text" }, record.text));
  const node = element("tr", { tabIndex: -1 },
    element("th", { scope: "row" }, element("bdi", {}, record.name), note),
    ...aligned.map(({ pieces }) => element("td", {}, value(pieces(record)))),
    element("td", { className: "actions" }, ...buttons),
    element("td", { className: "rest", hidden: !below.length }, ...below));
  drawing.push(() => (note.textContent = show(node)));
  return node;
}

function memberRow(entity, record, layout) {
  let other;
  drawing.push(() => (other = companion(entity, record.row)));
  const together = button("", "w", () => (other === undefined ? null : leavingWith(entity, record.row, other)));
  const buttons = entity.members.length > 1 ? [together, button("Split off", "s", () => splitting(entity, record.row))] : [];
  return row(record, layout, buttons, (node) => {
    together.textContent = other === undefined ? "" : `With ${entity.records.find((each) => each.row === other).name}`;
    if (node.classList.toggle("off", !body(entity).has(record.row))) return "no longer in it";
    if (current.labelled.has(record.row) && current.confirmed.of(record.row).records.size > 1) return "labelled the same";
    return entity.members.length > 1 && record.confidence < 1 ? confidence(record.confidence) : "";
  });
}

function nearRows(entity, miss, layout) {
  return miss.records.map((record, at) => {
    const buttons = at ? [] : [
      button("Join", "m", () => deciding(entity, miss, true)),
      button("Keep apart", "a", () => deciding(entity, miss, false)),
    ];
    return row(record, layout, buttons, (node) => {
      const goes = block(miss).includes(record.row);
      const joined = related(body(entity), record.row, true);
      node.className = `near${at ? "" : " first"}${joined ? " joined" : goes ? "" : " aside"}`;
      if (at) return joined ? "joined" : goes ? "goes with it" : "does not go with it";
      if (!body(miss).has(record.row)) return `near miss, split off entity ${miss.id}`;
      return `near miss, entity ${miss.id}${miss.members.length > 1 ? ` of ${counted(miss.members.length, "record")}` : ""}`;
    });
  });
}

// `found` are the records that the search found, and `room` is the card's width in characters.
function card(entity, found, room) {
  const size = entity.members.length;
  // A large card starts with its best record, those that were found, and those that are split off.
  const first = size > RECORDS ? [entity.records[0], ...found, ...entity.records.filter((each) => !body(entity).has(each.row))] : [];
  const records = [...new Set([...first, ...entity.records])].slice(0, entity.shown ?? RECORDS);
  const layout = layOut([...records, ...entity.near.flatMap((each) => each.records)], room);
  drawing = [];
  const header = element("header", {},
    element("h2", {}, `Entity ${entity.id}`),
    element("span", { className: "faint" }, counted(size, "record")),
    element("span", { className: entity.confidence < data.doubtful ? "doubtful" : "faint" },
      `confidence ${confidence(entity.confidence)}`));
  if (entity.change) header.append(element("span", { className: "change" }, entity.change));
  if (size > 1) header.append(button("Confirm", "c", () => confirming(entity)));
  const heads = ["record", ...layout.aligned.map(({ name }) => name), ""];
  const table = element("table", {},
    element("thead", { hidden: !layout.aligned.length }, element("tr", {}, ...heads.map((head) => element("th", { title: head }, head)))),
    element("tbody", {},
      ...records.map((record) => memberRow(entity, record, layout)),
      ...entity.near.flatMap((miss) => nearRows(entity, miss, layout))));
  const widths = layout.aligned.map(({ width }) => `minmax(0, ${width}fr)`).join(" ");
  table.style.setProperty("--columns", `${widths ? `${NAME}ch ${widths}` : "minmax(0, 1fr)"} ${ACTIONS}ch`);
  const node = element("article", {}, header, table);
  if (size > records.length) {
    const more = element("button", {}, "Show more records");
    more.addEventListener("click", () => {
      entity.shown = records.length + 10 * RECORDS;
      const longer = card(entity, found, room);
      node.replaceWith(longer);
      refresh();
      longer.querySelectorAll("tbody tr")[records.length].focus();
    });
    node.append(element("p", { className: "faint" }, more, ` ${counted(size - records.length, "more record")}. The buttons and the search cover them too.`));
  }
  refreshers.set(node, drawing);
  return node;
}
