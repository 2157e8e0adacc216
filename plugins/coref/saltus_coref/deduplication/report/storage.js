// Corrections in the browser's storage, which all reports of the same records share.
// It holds what the reader added and withdrew, so no report depends on which labels another was given.

const STORE = `saltus-corrections ${data.dataset}`;
const labelKey = (label) => `${pairKey(label)} ${label.same} ${Boolean(label.asked)}`;
const keyed = (list) => new Map(list.map((label) => [labelKey(label), label]));
let withdrawn = new Map();
let isStored = true;

// Makes a change to the labels, and stores it.
function edit(change) {
  const before = keyed([...labels, ...current.support]);
  change();
  const own = [...labels.filter((label) => "page" in label), ...current.support];
  withdrawn = new Map([...withdrawn, ...before]);
  for (const label of [...labels, ...current.support]) withdrawn.delete(labelKey(label));
  store(own);
}

function store(own) {
  try {
    localStorage.setItem(STORE, JSON.stringify({ own: named(own), withdrawn: named([...withdrawn.values()]) }));
    isStored = true;
  } catch {
    isStored = false;
    notify("This browser cannot keep your corrections. Download them before you leave.");
  }
}

function clearCorrections() {
  [labels, withdrawn] = [[...given], new Map()];
  settle();
  store([]);
}

function restore() {
  try {
    // Reports of release 1.1 kept a list of labels, under another name.
    const stored = (key) => JSON.parse(localStorage.getItem(key));
    const earlier = stored(`saltus-labels ${data.dataset}`)?.flat.map((each) => [...each, 0]);
    const saved = stored(STORE) ?? { own: earlier ?? [], withdrawn: [] };
    withdrawn = keyed(unnamed(saved.withdrawn));
    const own = unnamed(saved.own).filter(({ by, page }) => by !== "support" || page !== thisPage);
    labels = [...given.filter((label) => !withdrawn.has(labelKey(label))), ...own];
    settle();
  } catch {
    labels = [...given];
    settle();
  }
}

// Whether the labels now say anything else than those that the run was given.
function isAheadOfRun() {
  const [now, then] = [current.labels, distinct(given)].map(keyed);
  return now.size !== then.size || [...now.keys()].some((key) => !then.has(key));
}

restore();
if (isAheadOfRun()) notify("This browser has corrections that this run was not given. They are shown, and are in the next download.");
