// The list of entities, its search, and the bar above it.

const PAGE = 50;
const hasDuplicates = (entity) => entity.members.length > 1;
// A near miss is listed under both its entities, but needs looking at only once.
const listed = new Set();
const toReview = new Set();
for (const entity of [...data.entities].sort((a, b) => hasDuplicates(b) - hasDuplicates(a))) {
  const keys = entity.near.map((miss) => pairKey({ a: entity.id, b: miss.id }));
  const needsReview = hasDuplicates(entity) || entity.confidence < data.doubtful || entity.change;
  if (needsReview || keys.some((key) => !listed.has(key))) toReview.add(entity);
  keys.forEach((key) => listed.add(key));
}
const FILTERS = {
  review: (entity) => toReview.has(entity),
  duplicates: hasDuplicates,
  near: (entity) => entity.near.length > 0,
  corrected: (entity) => entity.members.some((row) => current.labelled.has(row)),
  changed: (entity) => entity.change,
  all: () => true,
};
let matching = [];
let foundIn = () => []; // the records of an entity that the search found
let room = 0; // the width that the cards were laid out for

const measured = () => Math.floor(byId("entities").clientWidth / byId("ruler").offsetWidth * 100);

function refresh() {
  for (const node of byId("entities").children) refreshers.get(node).forEach((each) => each());
  const { overruled } = current;
  byId("download").disabled = !current.labels.length && !given.length;
  byId("clear").hidden = !isAheadOfRun();
  byId("corrections").textContent = counted(current.labels.length, "label") +
    (overruled ? `, without ${number(overruled)} that newer ones contradict` : "");
}

function showCards(first, count) {
  room = measured();
  const cards = matching.slice(first, first + count).map((entity) => card(entity, foundIn(entity), room));
  byId("entities")[first ? "append" : "replaceChildren"](...cards);
  byId("more").hidden = first + count >= matching.length;
  refresh();
}

const showMore = () => showCards(byId("entities").childElementCount, PAGE);

function search() {
  const query = byId("search").value.trim();
  const id = query.match(/^entity (\d+)$/i)?.[1];
  const { ofRecord, ofEntity } = ranking(query);
  // Whoever looks for a record wants it even if it is alone.
  const filter = query && byId("filter").value === "review" ? "all" : byId("filter").value;
  matching = data.entities.filter((entity) => FILTERS[filter](entity) && (!id || entity.id === Number(id)));
  if (query && !id) matching = ranked(matching, ofEntity);
  foundIn = (entity) => (query && !id ? ranked(entity.records, ofRecord) : []);
  byId("count").textContent = counted(matching.length, "entity", "entities");
  showCards(0, PAGE);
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
  if (!confirm("Clear your corrections, from every report of these records? The labels that each run was given stay.")) return;
  clearCorrections();
  notify("");
  refresh();
});
// Another tab, with a report of the same records.
window.addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  restore();
  refresh();
});
window.addEventListener("resize", () => measured() !== room && showCards(0, byId("entities").childElementCount));
window.addEventListener("beforeunload", (event) => {
  if (!isStored && labelsFile() !== downloaded) event.preventDefault();
});
search();
