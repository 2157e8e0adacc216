// Reviewing by keyboard.

const topBar = document.querySelector("nav");
const inFocus = (selector) => document.activeElement?.closest(selector);

// Whatever takes the focus is scrolled to below the bar, and a card's header sticks there.
new ResizeObserver(() => {
  byId("entities").style.setProperty("--bar", `${topBar.offsetHeight}px`);
}).observe(topBar);
byId("entities").addEventListener("focusin", ({ target }) => {
  if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest" });
});

// The next of some elements from the focus or, with none, the first that is in sight.
function step(selector, by) {
  const all = () => [...document.querySelectorAll(selector)];
  const at = all().indexOf(inFocus(selector) ?? inFocus("article")?.querySelector(selector));
  if (at < 0) return all().find((each) => each.getBoundingClientRect().bottom > topBar.getBoundingClientRect().bottom + 16);
  if (at + by === all().length && !byId("more").hidden) showMore();
  return all()[at + by];
}

function toEntity(by) {
  const next = step("article", by);
  next?.scrollIntoView({ block: "start" });
  // The least certain record comes second, after the best.
  const [best, doubted] = next?.querySelectorAll("tbody tr") ?? [];
  (doubted ?? best)?.focus();
}

// The focused record's button or, for a near miss, the card's first.
function press(shortcut) {
  const selector = `[aria-keyshortcuts="${shortcut}"]`;
  let row = inFocus("tr");
  while (row?.matches(".near:not(.first)")) row = row.previousElementSibling;
  const own = row?.querySelector(selector);
  const chosen = own ?? ("sw".includes(shortcut) ? null : inFocus("article")?.querySelector(selector));
  chosen?.closest("tr")?.focus();
  chosen?.click();
}

const KEYS = {
  n: () => toEntity(1),
  p: () => toEntity(-1),
  j: () => step("article tbody tr", 1)?.focus(),
  k: () => step("article tbody tr", -1)?.focus(),
  c: press,
  s: press,
  w: press,
  m: press,
  a: press,
  d: () => byId("download").click(),
  "/": () => {
    byId("search").focus();
    byId("search").select();
  },
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (inFocus("#search") && event.key === "Enter") return toEntity(1);
  if (inFocus("input, select") && event.key === "Escape") {
    event.preventDefault(); // or the browser would empty the search
    return document.activeElement.blur();
  }
  const key = event.key.toLowerCase();
  if (inFocus("input, select") || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  KEYS[key](key);
});
