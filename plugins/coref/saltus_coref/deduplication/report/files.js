// Labels in files, where records go by their names.

const nameOf = (record) => (typeof record === "number" ? data.names[record] : record);
const named = (list) => list.map(({ a, b, same, asked, page, by, holds }) => [nameOf(a), nameOf(b), same, asked, page, by, holds]);
// A name may lack its digest, or keep only that after the file was sorted.
const digestOf = (name) => name.match(/#[0-9a-f]{8}$/)?.[0];
const rowByName = new Map([
  ...Object.entries(data.names).flatMap(([row, name]) =>
    digestOf(name) ? [[digestOf(name), Number(row)], [name.slice(0, -9), Number(row)]] : []),
  ...Object.entries(data.names).map(([row, name]) => [name, Number(row)]),
]);
const recordOf = (name) => rowByName.get(name) ?? rowByName.get(digestOf(name)) ?? name;
const unnamed = (list) => list.map(([a, b, same, asked, page, by, holds]) => ({ a: recordOf(a), b: recordOf(b), same, asked, page, by, holds }));
let downloaded = "";

function labelsFile() {
  // An apostrophe keeps a spreadsheet from running a name, and saltus drops it again.
  const defused = (cell) => (/^[-+=@]/.test(cell) && !/^-?\d+$/.test(cell) ? `'${cell}` : cell);
  const quoted = (cell) => (/[",;|\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const word = (same) => (same === null ? "unsure" : same ? "same" : "different");
  const rows = named(current.labels).map(([a, b, same, asked]) =>
    [defused(a), defused(b), word(same), data.format, asked ? "yes" : ""]);
  const width = data.header.length + current.labels.some(({ asked }) => asked);
  return [[...data.header, data.asked], ...rows].map((row) => row.slice(0, width).map(quoted).join(",") + "\n").join("");
}

function download() {
  downloaded = labelsFile();
  // The byte-order mark tells a spreadsheet that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", downloaded], { type: "text/csv" }));
  element("a", { href, download: "labels.csv" }).click();
}

function cellsOf(text) {
  const mark = text.match(/[,;\t]/)?.[0] ?? ",";
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${mark}\\r\\n]*))(${mark}|\\r\\n?|\\n|$)`, "gy");
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).trim());
    if (end !== mark) rows.push([]);
  }
  return rows;
}

// Reads a file with saltus's own header. Throws the message for any other.
function labelsIn(text) {
  const rows = cellsOf(text).map((cells, at) => ({ cells, line: at + 1 })).filter(({ cells }) => cells.some(Boolean));
  const header = (rows.shift()?.cells ?? []).map((each) => each.toLowerCase());
  const places = [...data.header, data.asked].map((each) => header.indexOf(each));
  if (places.slice(0, 3).includes(-1)) throw new Error("its first line is not first,second,label");
  return rows.map(({ cells, line }) => {
    const [first, second, label, format, asked] = places.map((at) => cells[at] ?? "");
    const word = label.toLowerCase().replace(/[\s_]+|(?<=\w)-/g, "");
    if (format && format !== data.format) throw new Error(`line ${line} is not of the format ${data.format}`);
    if (!first || !second) throw new Error(`line ${line} does not name two records`);
    if (!Object.hasOwn(data.verdicts, word)) throw new Error(`line ${line} has "${label.slice(0, 60)}", which is not a label`);
    return [...[first, second].map((name) => name.replace(/^'\s*(?=[-+=@])/, "")), data.verdicts[word], asked === "yes", thisPage];
  });
}

async function load(file) {
  try {
    const text = await file.text();
    if (/[\0\ufffd]/.test(text)) throw new Error("it is not UTF-8 text");
    const loaded = unnamed(labelsIn(text.replace(/^\ufeff/, "")));
    const outside = loaded.filter(({ a, b }) => typeof a !== "number" || typeof b !== "number").length;
    notify(`Loaded ${counted(loaded.length, "label")}.` +
      (outside ? ` ${number(outside)} of them name records that are not on this page, and are kept as they are.` : ""));
    edit(() => {
      labels = labels.concat(loaded);
      settle();
    });
  } catch (error) {
    notify(`Nothing was loaded from ${file.name}: ${error.message}. Correct it, or give it to --labels and open that run's report.`);
  }
}

function notify(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}
