// The list of entities, its search, and its buttons.

const PAGE = 50;
// A near miss is listed under both its entities, but needs looking at only once.
const listed = new Set();
const toReview = new Set();
for (const entity of [...data.entities].sort((a, b) => (b.size > 1) - (a.size > 1))) {
  const keys = entity.near.map((miss) => pairKey(miss.row, miss.partner));
  if (entity.size > 1 || keys.some((key) => !listed.has(key))) toReview.add(entity);
  keys.forEach((key) => listed.add(key));
}
const FILTERS = {
  review: (entity) => toReview.has(entity),
  duplicates: (entity) => entity.size > 1,
  near: (entity) => entity.near.length > 0,
  corrected: isCorrected,
  all: () => true,
};
let matching = [];
let downloaded = labelsFile();
// One function for each button on the page. A near miss has buttons under both its entities.
let refreshers = [];

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
// Rounded down, so that 1.00 is certain.
const confidence = (value) => (Math.floor(value * 100 + 1e-6) / 100).toFixed(2);

function searchText(entity) {
  const texts = (r) => [r.name, r.source ?? "", ...r.cells.map((pieces) => pieces.join(""))];
  return (entity.text ??= folded(entity.records.flatMap(texts).join("\n")));
}

function button(text, key, act, also = () => {}) {
  const node = element("button", {}, text);
  node.addEventListener("click", () => {
    act();
    refresh();
  });
  refreshers.push(() => {
    node.setAttribute("aria-pressed", corrections.has(key));
    also(node, corrections.has(key));
  });
  return node;
}

function cell(pieces) {
  const parts = pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
  const text = pieces.join("");
  const className = text.length > 40 ? "long" : /\S{17}/.test(text) ? "unspaced" : "";
  return element("td", {}, element("div", { dir: "auto", className }, ...parts));
}

function row(record, columns, note) {
  return element("tr", {},
    element("th", { scope: "row" },
      element("bdi", {}, record.name), element("span", { className: "faint" }, note)),
    ...(data.source ? [cell([record.source])] : []),
    ...columns.map((at) => cell(record.cells[at])),
    element("td", { className: "actions" }));
}

function memberRow(entity, record, columns) {
  const doubt = entity.size > 1 && record.confidence < 1;
  const node = row(record, columns, doubt ? confidence(record.confidence) : "");
  if (entity.size > 1) {
    node.lastChild.append(
      button("Split off", splitKey(record), () => splitOff(entity, record), (self, off) => {
        node.classList.toggle("off", off);
        self.disabled = !off && kept(entity).length === 1;
      }));
  }
  return node;
}

function nearRow(miss, columns) {
  const node = row(miss, columns, `near miss, entity ${miss.entity}`);
  node.className = "near";
  node.lastChild.append(
    button("Join", nearKey(miss, true), () => decideNearMiss(miss, true)),
    button("Keep apart", nearKey(miss, false), () => decideNearMiss(miss, false)));
  return node;
}

function card(entity) {
  const records = [...entity.records, ...entity.near];
  const columns = [...data.columns.keys()].filter((at) => records.some((r) => r.cells[at].join("")));
  const names = columns.map((at) => data.columns[at]);
  const heads = ["record", ...(data.source ? [data.source] : []), ...names, ""];
  const header = element("header", {},
    element("h2", {}, `Entity ${entity.id}`),
    element("span", { className: "faint" }, counted(entity.size, "record")),
    element("span", { className: entity.confidence < data.doubtful ? "doubtful" : "faint" },
      `confidence ${confidence(entity.confidence)}`));
  if (entity.size > 1) {
    header.append(button("Confirm", confirmKey(entity), () => confirmEntity(entity)));
  }
  const table = element("table", {},
    element("thead", {}, element("tr", {}, ...heads.map((head) => element("th", {}, head)))),
    element("tbody", {},
      ...entity.records.map((record) => memberRow(entity, record, columns)),
      ...entity.near.map((miss) => nearRow(miss, columns))));
  const node = element("article", {}, header, element("div", { className: "scroll" }, table));
  if (entity.size > entity.records.length) {
    const more = counted(entity.size - entity.records.length, "more record");
    node.append(element("p", { className: "faint" }, `Left out: ${more}, at least as certain.`));
  }
  return node;
}

function refresh() {
  refreshers.forEach((each) => each());
  const { labels, overruled } = currentLabels();
  byId("download").disabled = !labels.length;
  byId("corrections").textContent = counted(labels.length, "label") +
    (overruled ? `, without ${number(overruled)} that newer ones contradict` : "");
}

function showMore() {
  const shown = byId("entities").childElementCount;
  byId("entities").append(...matching.slice(shown, shown + PAGE).map(card));
  byId("more").hidden = shown + PAGE >= matching.length;
  refresh();
}

function search() {
  const query = folded(byId("search").value).trim();
  const id = query.match(/^entity (\d+)$/)?.[1];
  const words = query.split(/\s+/);
  const found = (entity) =>
    id ? entity.id === Number(id) : words.every((word) => searchText(entity).includes(word));
  // Whoever looks for a record wants it even if it is alone.
  const filter = query && byId("filter").value === "review" ? "all" : byId("filter").value;
  matching = data.entities.filter((entity) => FILTERS[filter](entity) && found(entity));
  byId("count").textContent = counted(matching.length, "entity", "entities");
  byId("entities").replaceChildren();
  refreshers = [];
  showMore();
}

function download() {
  downloaded = labelsFile();
  // The byte-order mark tells a spreadsheet that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", downloaded], { type: "text/csv" }));
  element("a", { href, download: "labels.csv" }).click();
}

byId("search").addEventListener("input", search);
byId("filter").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
byId("download").addEventListener("click", download);
window.addEventListener("beforeunload", (event) => {
  if (labelsFile() !== downloaded) event.preventDefault();
});
search();
