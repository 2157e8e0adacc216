// An entity's card: its records, its near misses, and their buttons.

// One function for each thing on the page that shows the labels' state.
let refreshers = [];

// Rounded down, so that 1.00 is certain.
const confidence = (value) => (Math.floor(value * 100 + 1e-6) / 100).toFixed(2);

// `decide` is asked anew each time, since what a button means follows the other corrections.
function button(text, shortcut, decide) {
  const node = element("button", {}, text);
  node.setAttribute("aria-keyshortcuts", shortcut);
  node.addEventListener("click", () => {
    notify("");
    toggle(decide());
    keep();
    refresh();
  });
  refreshers.push(() => {
    const pressed = decide().pressed();
    node.setAttribute("aria-pressed", pressed);
    node.title = (!pressed && decide().obstacle()) || "";
    node.disabled = Boolean(node.title);
  });
  return node;
}

function cell(pieces, column) {
  const parts = pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
  const text = pieces.join("");
  const className = text.length > 40 ? "long" : /\S{17}/.test(text) ? "unspaced" : "";
  const node = element("td", {}, element("div", { dir: "auto", className }, ...parts));
  if (text) node.dataset.column = column;
  return node;
}

// `show` is given the row to mark, and returns the note under its name.
function row(record, columns, buttons, show) {
  const note = element("span", { className: "faint" });
  const node = element("tr", { tabIndex: -1 },
    element("th", { scope: "row" }, element("bdi", {}, record.name), note),
    ...(data.source ? [cell([record.source], data.source)] : []),
    ...columns.map((at) => cell(record.cells[at], data.columns[at])),
    element("td", { className: "actions" }, ...buttons));
  refreshers.push(() => (note.textContent = show(node)));
  return node;
}

function memberRow(entity, record, columns) {
  const buttons = entity.size > 1 ? [button("Split off", "s", () => splitting(entity, record.row))] : [];
  return row(record, columns, buttons, (node) => {
    if (node.classList.toggle("off", !body(entity).includes(record.row))) return "no longer in it";
    const others = body(entity).filter((each) => each !== record.row);
    if (others.some((each) => current.confirmed.same(each, record.row)) && current.labelled.has(record.row)) return "labelled the same";
    return entity.size > 1 && record.confidence < 1 ? confidence(record.confidence) : "";
  });
}

function nearRows(entity, miss, columns) {
  return miss.records.map((record, at) => {
    const buttons = at ? [] : [
      button("Join", "m", () => deciding(entity, miss, true)),
      button("Keep apart", "a", () => deciding(entity, miss, false)),
    ];
    return row(record, columns, buttons, (node) => {
      const goes = block(miss).includes(record.row);
      const joined = related(body(entity), record.row, true);
      node.className = `near${at ? "" : " first"}${joined ? " joined" : goes ? "" : " aside"}`;
      if (at) return joined ? "joined" : goes ? "goes with it" : "does not go with it";
      if (!body(miss).includes(record.row)) return `near miss, split off entity ${miss.id}`;
      return `near miss, entity ${miss.id}${miss.size > 1 ? ` of ${counted(miss.size, "record")}` : ""}`;
    });
  });
}

function card(entity) {
  const records = [entity, ...entity.near].flatMap((each) => each.records);
  const columns = [...data.columns.keys()].filter((at) => records.some((r) => r.cells[at].join("")));
  const names = columns.map((at) => data.columns[at]);
  const heads = ["record", ...(data.source ? [data.source] : []), ...names, ""];
  const header = element("header", {},
    element("h2", {}, `Entity ${entity.id}`),
    element("span", { className: "faint" }, counted(entity.size, "record")),
    element("span", { className: entity.confidence < data.doubtful ? "doubtful" : "faint" },
      `confidence ${confidence(entity.confidence)}`));
  if (entity.change) header.append(element("span", { className: "change" }, entity.change));
  if (entity.size > 1) header.append(button("Confirm", "c", () => confirming(entity)));
  const table = element("table", {},
    element("thead", {}, element("tr", {}, ...heads.map((head) => element("th", {}, head)))),
    element("tbody", {},
      ...entity.records.map((record) => memberRow(entity, record, columns)),
      ...entity.near.flatMap((miss) => nearRows(entity, miss, columns))));
  const node = element("article", {}, header, table);
  if (entity.size > entity.records.length) {
    const more = counted(entity.size - entity.records.length, "more record");
    node.append(element("p", { className: "faint" }, `Left out: ${more}, at least as certain. The buttons do not label them.`));
  }
  return node;
}

// All are measured before any is changed, so that the page is laid out only twice.
function fit(cards) {
  cards.forEach((each) => each.classList.remove("wrapped"));
  const wide = cards.filter((each) => each.querySelector("table").offsetWidth > each.clientWidth + 1);
  wide.forEach((each) => each.classList.add("wrapped"));
}
