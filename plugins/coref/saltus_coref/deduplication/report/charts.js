// The totals and charts at the top of the page.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

// Children that are strings become text nodes, so a record's markup is never parsed.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function bar(share, text, className = "") {
  const fill = element("i", {});
  fill.style.width = `calc((100% - 4.5em) * ${share})`;
  return element("div", { className: `bar ${className}` }, fill, text);
}

function showTotals() {
  const { records, entities, duplicates, doubtful } = data.totals;
  document.title = byId("title").textContent = `Duplicates in ${data.title}`;
  byId("totals").textContent =
    `${counted(records, "record")}, ${counted(entities, "entity", "entities")}, ` +
    `${counted(duplicates, "duplicate")}. ` +
    (doubtful ? `Confidence is below ${data.doubtful} for ${counted(doubtful, "record")}.` : "");
  byId("omissions").append(...data.omissions.map((text) => element("p", {}, text)));
}

function showSizes() {
  const most = Math.max(...data.sizes.map(([, count]) => count));
  for (const [size, count] of data.sizes) {
    byId("sizes").append(element("span", {}, size), bar(count / most, number(count)));
  }
}

function showWeights() {
  const most = Math.max(0.1, ...data.weights.flatMap(([, w]) => [w.agree, w.differ].map(Math.abs)));
  const signed = (weight) => (weight > 0 ? "+" : "") + weight.toFixed(1);
  byId("weights").append(
    element("span", {}),
    element("span", { className: "faint against" }, "if they differ\u2002"),
    element("span", { className: "faint" }, "\u2002if they agree"),
  );
  for (const [name, { kind, agree, differ }] of data.weights) {
    const note = element("span", { className: "faint" }, ` (${kind})`);
    byId("weights").append(
      element("span", { title: name }, element("bdi", {}, name), note),
      bar(Math.abs(differ) / most, signed(differ), "against"),
      bar(Math.abs(agree) / most, signed(agree)),
    );
  }
}

function showSources() {
  if (!data.sources.length) return;
  const heads = ["source", ...Object.keys(data.sources[0][1]).map((key) => key.replace("_", " "))];
  const rows = data.sources.map(([name, counts]) =>
    element("tr", {}, element("th", {}, name || "(blank)"),
      ...Object.values(counts).map((count) => element("td", {}, number(count)))));
  byId("sources").hidden = false;
  byId("sources").append(element("table", {},
    element("thead", {}, element("tr", {}, ...heads.map((head) => element("th", {}, head)))),
    element("tbody", {}, ...rows)));
}

function showChanges() {
  const [sentence, ...lines] = data.changes;
  if (!sentence) return;
  byId("changes").hidden = false;
  byId("changes").append(element("h2", {}, sentence),
    element("ul", { tabIndex: 0 }, ...lines.map((line) => element("li", {}, line.trim()))));
}

showTotals();
showChanges();
showSizes();
showWeights();
showSources();
