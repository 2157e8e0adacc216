// The list of entities, its search, and the bar above it.

const PAGE = 50;
// A near miss is listed under both its entities, but needs looking at only once.
const listed = new Set();
const toReview = new Set();
for (const entity of [...data.entities].sort((a, b) => (b.size > 1) - (a.size > 1))) {
  const keys = entity.near.map((miss) => pairKey({ a: entity.id, b: miss.id }));
  const stands = entity.size > 1 || entity.confidence < data.doubtful || entity.change;
  if (stands || keys.some((key) => !listed.has(key))) toReview.add(entity);
  keys.forEach((key) => listed.add(key));
}
const FILTERS = {
  review: (entity) => toReview.has(entity),
  duplicates: (entity) => entity.size > 1,
  near: (entity) => entity.near.length > 0,
  corrected: (entity) => entity.members.some((row) => current.labelled.has(row)),
  changed: (entity) => entity.change,
  all: () => true,
};
let matching = [];

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
// Punctuation does not count, nor do the spaces within a number.
const squeezed = (text) => text.replace(/[\p{P}\p{S}\u02bc]/gu, "").replace(/(?<=\d) +(?=\d)/g, "");

function searchText(entity) {
  const texts = (r) => [r.name, r.source ?? "", ...r.cells.map((pieces) => pieces.join(""))];
  const text = () => folded(entity.records.flatMap(texts).join("\n"));
  return (entity.text ??= `${text()}\n${squeezed(text())}`);
}

function holdsWord(text, word) {
  const parts = word.split(/\p{P}+/u).filter(Boolean);
  return text.includes(word) || text.includes(squeezed(word) || word) || (parts.length > 1 && text.includes(parts.join(" ")));
}

function refresh() {
  refreshers.forEach((each) => each());
  const { overruled } = current;
  byId("download").disabled = !current.labels.length && !given.length;
  byId("clear").hidden = JSON.stringify(labels) === JSON.stringify(given);
  byId("corrections").textContent = counted(current.labels.length, "label") +
    (overruled ? `, without ${number(overruled)} that newer ones contradict` : "");
}

function showMore() {
  const shown = byId("entities").childElementCount;
  const cards = matching.slice(shown, shown + PAGE).map(card);
  byId("entities").append(...cards);
  byId("more").hidden = shown + PAGE >= matching.length;
  refresh();
  fit(cards);
}

function search() {
  const query = folded(byId("search").value).trim();
  const id = query.match(/^entity (\d+)$/)?.[1];
  const words = query.split(/\s+/);
  const found = (entity) =>
    id ? entity.id === Number(id) : words.every((word) => holdsWord(searchText(entity), word));
  // Whoever looks for a record wants it even if it is alone.
  const filter = query && byId("filter").value === "review" ? "all" : byId("filter").value;
  matching = data.entities.filter((entity) => FILTERS[filter](entity) && found(entity));
  byId("count").textContent = counted(matching.length, "entity", "entities");
  byId("entities").replaceChildren();
  refreshers = [];
  showMore();
  const above = document.querySelector("body > header").offsetHeight;
  if (scrollY > above) scrollTo(0, above);
}

byId("search").addEventListener("input", search);
byId("filter").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
byId("download").addEventListener("click", download);
byId("load").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await load(target.files[0]);
  target.value = "";
  refresh();
});
byId("clear").addEventListener("click", () => {
  if (!confirm("Clear your corrections? The labels that this run was given stay.")) return;
  labels = [...given];
  settle();
  keep();
  refresh();
});
// Another tab of the same report.
window.addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  restore();
  refresh();
});
window.addEventListener("resize", () => fit([...byId("entities").children]));
window.addEventListener("beforeunload", (event) => {
  if (!isKept && JSON.stringify(named(current.labels)) !== JSON.stringify(downloaded)) event.preventDefault();
});
search();
