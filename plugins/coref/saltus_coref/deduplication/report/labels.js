// What a list of labels implies, under the run's rules.
// A record is its row or, if this page does not hold it, its name.

// Groups of records that are the same, each with the records that it must not take in.
class Groups {
  constructor() {
    this.groups = new Map();
  }

  of(record) {
    // Records that --same-if joins start in one group.
    const key = data.rules[record]?.group ?? record;
    if (!this.groups.has(key)) this.groups.set(key, { keys: [key], records: new Set(), apart: [], values: {} });
    const group = this.groups.get(key);
    if (!group.records.has(record)) Object.assign(group.values, data.rules[record]?.values);
    group.records.add(record);
    return group;
  }

  // The rule, if any, that keeps two records' groups apart.
  rule(a, b) {
    const [ours, theirs] = [this.of(a).values, this.of(b).values];
    return Object.keys(ours).find((rule) => rule in theirs && theirs[rule] !== ours[rule]);
  }

  // True or false if the labels say so, and otherwise null.
  same(a, b) {
    const [small, large] = [this.of(a), this.of(b)].sort((x, y) => x.apart.length - y.apart.length);
    if (small === large) return true;
    return small.apart.some((record) => this.of(record) === large) ? false : null;
  }

  // Takes a label, unless it contradicts those before it or a rule.
  add({ a, b, same }) {
    const known = this.same(a, b);
    if (same === null || known !== null) return same === null || known === same;
    if (!same) {
      this.of(a).apart.push(b);
      this.of(b).apart.push(a);
      return true;
    }
    if (this.rule(a, b)) return false;
    const [small, large] = [this.of(a), this.of(b)].sort((x, y) => x.keys.length - y.keys.length);
    Object.assign(large.values, small.values);
    small.records.forEach((record) => large.records.add(record));
    small.apart.forEach((record) => large.apart.push(record));
    for (const key of small.keys) {
      large.keys.push(key);
      this.groups.set(key, large);
    }
    return true;
  }
}

const pairKey = ({ a, b }) => JSON.stringify([a, b].sort());

// Where labels disagree, the newest wins. Returns those that are kept, and the groups that they form.
function consistent(labels) {
  const groups = new Groups();
  const kept = [...labels].reverse().filter((label) => groups.add(label)).reverse();
  return { kept, groups };
}

// Each pair once. A verdict outranks "unsure", and an answer to a question stays one when a click repeats it.
function distinct(labels) {
  const chosen = new Map();
  for (const label of labels) {
    const earlier = chosen.get(pairKey(label));
    if (!earlier || (label.same !== null && !(earlier.asked && earlier.same === label.same))) chosen.set(pairKey(label), label);
  }
  return [...chosen.values()];
}
