// The reader's corrections, and the labels file that they make.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// By key, the oldest first: a function that returns labels, each [row, row, same].
const corrections = new Map();

const splitKey = (record) => `split ${record.row}`;
const confirmKey = (entity) => `confirm ${entity.id}`;
const pairKey = (a, b) => `${Math.min(a, b)} ${Math.max(a, b)}`;
const nearKey = (miss, same) => `${same ? "join" : "apart"} ${pairKey(miss.row, miss.partner)}`;
const kept = (entity) => entity.records.filter((record) => !corrections.has(splitKey(record)));

function toggle(key, labels) {
  if (!corrections.delete(key)) corrections.set(key, labels);
}

function splitOff(entity, record) {
  toggle(splitKey(record), () => kept(entity).map((other) => [other.row, record.row, false]));
}

function confirmEntity(entity) {
  toggle(confirmKey(entity), () => {
    const [first, ...others] = kept(entity);
    return others.map((other) => [first.row, other.row, true]);
  });
}

function decideNearMiss(miss, same) {
  corrections.delete(nearKey(miss, !same));
  toggle(nearKey(miss, same), () => [[miss.partner, miss.row, same]]);
}

function isCorrected(entity) {
  const near = entity.near.flatMap((miss) => [nearKey(miss, true), nearKey(miss, false)]);
  const keys = [confirmKey(entity), ...entity.records.map(splitKey), ...near];
  return keys.some((key) => corrections.has(key));
}

// Returns a function that takes labels one by one, and refuses any that contradicts those before.
function consistency() {
  const groups = new Map();
  const groupOf = (row) => {
    if (!groups.has(row)) {
      groups.set(row, { rows: [row], apart: [], clean: row in data.clean ? [data.clean[row]] : [] });
    }
    return groups.get(row);
  };
  return ([a, b, same]) => {
    const [small, large] = [groupOf(a), groupOf(b)].sort((x, y) => x.rows.length - y.rows.length);
    if (same === null) return true;
    if (small === large) return same;
    if (!same) {
      groupOf(a).apart.push(b);
      groupOf(b).apart.push(a);
      return true;
    }
    if (small.apart.some((row) => groupOf(row) === large)) return false;
    if (small.clean.some((source) => large.clean.includes(source))) return false;
    for (const key of ["rows", "apart", "clean"]) small[key].forEach((x) => large[key].push(x));
    small.rows.forEach((row) => groups.set(row, large));
    return true;
  };
}

// The run's own labels and the corrections. Where they disagree, the newest wins.
function currentLabels() {
  const all = data.labels.concat([...corrections.values()].flatMap((labels) => labels()));
  const accepts = consistency();
  const chosen = new Map();
  let overruled = 0;
  for (const label of all.reverse()) {
    const key = pairKey(label[0], label[1]);
    if (!accepts(label)) overruled += 1;
    else if (!chosen.has(key)) chosen.set(key, label);
  }
  return { labels: [...chosen.values()].reverse(), overruled };
}

function labelsFile() {
  const quoted = (cell) => (/[",;|\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const word = (same) => (same === null ? "unsure" : same ? "same" : "different");
  const rows = currentLabels().labels.map(([a, b, same]) => [
    data.names[a], data.names[b], word(same), data.format,
  ]);
  return [data.header, ...rows].map((row) => row.map(quoted).join(",") + "\n").join("");
}
