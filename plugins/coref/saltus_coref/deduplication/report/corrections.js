// The reader's corrections. Labels are the only state: a button is pressed if they imply it.
// A label's `by` is the click that made it, and its `page` the report on which it was clicked or
// loaded. The labels that the run was given have neither.

const WITNESSES = 30; // records of a large entity that a split is labelled against
const given = data.labels.map(([a, b, same, asked]) => ({ a, b, same, asked }));
const entityById = new Map([...data.entities.flatMap((each) => each.near), ...data.entities].map((e) => [e.id, e]));
const thisPage = checksum([data.labels, data.names, data.entities.map((each) => [each.id, each.members])]);
let labels = [...given];
let current; // what follows from them

function checksum(value) {
  let sum = 0;
  for (const letter of JSON.stringify(value)) sum = (Math.imul(sum, 31) + letter.codePointAt(0)) | 0;
  return sum;
}

function settle() {
  const { kept, groups } = consistent(labels);
  // By record, those that it was parted from. The record that was parted last comes last.
  const parted = new Map();
  for (const { a, b } of kept.filter(({ same }) => same === false)) {
    const others = parted.get(b) ?? [];
    others.push(a);
    parted.delete(b);
    parted.set(b, others);
  }
  current = { groups, parted, confirmed: consistent(kept.filter(isDeliberate)).groups, bodies: new Map() };
  const isKept = new Set(kept);
  current.overruled = distinct(labels.filter((label) => !label.by && !isKept.has(label))).length;
  // After a split or a join, what the card leaves together must stay together, and its parts apart.
  const touched = [...new Set(kept.flatMap(({ holds, page }) => (page === thisPage && holds) || []))].map((id) => entityById.get(id));
  const unparted = (rows) => across(rows, rows, false).filter(({ a, b }) => a < b && groups.same(a, b) === null);
  current.support = touched.flatMap((entity) => [...star(body(entity)), ...unparted(splitOff(entity))])
    .filter((label) => groups.add(label)).map((label) => ({ ...label, by: "support", page: thisPage }));
  current.labels = distinct([...kept, ...current.support]);
  current.labelled = new Set(current.labels.flatMap(({ a, b }) => [a, b]));
}

const isDeliberate = ({ by }) => !by || by.startsWith("confirm");
const star = ([a, ...others]) => others.map((b) => ({ a, b, same: true }));
const across = (ours, theirs, same) => ours.flatMap((a) => theirs.map((b) => ({ a, b, same })));
const except = (rows, row) => [...rows].filter((each) => each !== row);
const withGroups = (rows) => [...new Set([...rows].map((row) => current.groups.of(row)))].flatMap((group) => [...group.records]);
const related = (rows, row, same) => [...rows].some((each) => current.groups.same(each, row) === same);
const splitOff = (entity) => entity.members.filter((row) => !body(entity).has(row));

// The set of an entity's records, less those that are split off. A split names the one that leaves second.
function body({ id, members }) {
  if (!current.bodies.has(id)) {
    const [own, inside, outside] = [new Set(members), new Set(), new Set()];
    const leaves = (row) => current.parted.get(row)?.some((other) => own.has(other));
    for (const row of [...members.filter((each) => !leaves(each)), ...members.filter(leaves)]) {
      const group = current.groups.of(row);
      if (inside.has(group) || outside.has(group)) continue;
      inside.add(group);
      group.apart.forEach((other) => outside.add(current.groups.of(other)));
    }
    current.bodies.set(id, new Set(members.filter((row) => inside.has(current.groups.of(row)))));
  }
  return current.bodies.get(id);
}

// The records that go with a near miss: its entity or, if it is split off, those that left with it.
function block(miss) {
  const { row } = miss.records[0];
  const others = body(miss).has(row) ? body(miss) : splitOff(miss).filter((each) => current.groups.same(each, row));
  return [row, ...except(others, row)];
}

// The split-off record that `row` has left with or, failing that, the one that was split off last.
function companion(entity, row) {
  if (body(entity).size < 2 && body(entity).has(row)) return undefined; // the last record cannot leave
  const off = except(splitOff(entity), row);
  const groupOf = (one) => off.find((each) => current.groups.same(each, one));
  return groupOf(row) ?? groupOf([...current.parted.keys()].findLast((each) => off.includes(each)) ?? row);
}

// Labels that part a record from its entity. The rest are held together, so some can stand for all,
// as long as each label that joins the record to one of them is contradicted outright.
function parting(entity, row) {
  const others = except(body(entity), row);
  const implied = new Set(others.slice(0, -WITNESSES));
  for (const { a, b, same } of labels) if (same && (a === row || b === row)) implied.delete(a === row ? b : a);
  const witnesses = except(new Set([...entity.members, ...withGroups(others)]), row).filter((each) => !implied.has(each));
  // A record that only this one was labelled against must not come back in its place.
  const unlabelled = except(splitOff(entity), row).filter((each) => !current.parted.get(each)?.some((other) => other !== row && body(entity).has(other)));
  return [...across(others.slice(-1), unlabelled, false), ...across(witnesses, [row], false)];
}

function brokenRule([first, ...others]) {
  const groups = new Groups();
  const refused = others.find((other) => !groups.add({ a: first, b: other, same: true }));
  return refused !== undefined && `${groups.rule(first, refused)} keeps them apart.`;
}

// A decision can say whether it holds, why it cannot be made, its labels, and which oppose undoing it.
function splitting(entity, row) {
  const isBound = () => row in data.rules && except(body(entity), row).some((other) => data.rules[row].group === data.rules[other].group);
  return {
    key: `split ${row}`,
    rival: `with ${row}`,
    holds: [entity.id],
    pressed: () => !body(entity).has(row),
    obstacle: () => (body(entity).size < 2 && "It is the last record.") || (isBound() && "--same-if joins it to another."),
    labels: () => parting(entity, row),
    ties: () => between(except(splitOff(entity), row), [row], true), // it returns without those that left with it
    causes: () => between(withGroups(body(entity)), withGroups([row]), false),
  };
}

function leavingWith(entity, row, other) {
  const split = splitting(entity, row);
  return {
    key: split.rival,
    holds: split.holds,
    pressed: () => current.groups.same(row, other) === true,
    obstacle: () => (split.pressed() ? brokenRule(withGroups([row, other])) : split.obstacle()),
    labels: () => [...parting(entity, row).filter(({ a }) => !current.groups.same(a, other)), ...across(withGroups([other]), [row], true)],
    causes: () => between(withGroups([other]), [row], true),
  };
}

function confirming(entity) {
  return {
    key: `confirm ${entity.id}`,
    pressed: () => body(entity).size > 1 && star(body(entity)).every(({ a, b }) => current.confirmed.same(a, b)),
    obstacle: () => body(entity).size < 2 && "One record is left.",
    labels: () => star(body(entity)),
    causes() {
      const joins = between(body(entity), withGroups(body(entity)), true);
      return (label) => isDeliberate(label) && joins(label);
    },
  };
}

function deciding(entity, miss, same) {
  const { row } = miss.records[0];
  const pair = [entity.id, miss.id].sort().join(" ");
  return {
    key: `${same ? "join" : "apart"} ${pair}`,
    rival: `${same ? "apart" : "join"} ${pair}`,
    holds: same ? [entity.id, ...(block(miss).length > 1 ? [miss.id] : [])] : [],
    pressed: () => related(body(entity), row, same),
    obstacle: () => same && brokenRule([...body(entity), ...block(miss)]),
    labels: () => [...across([...body(entity)], [row], same), ...across([...body(entity)].slice(0, 1), block(miss).slice(1), same)],
    causes() {
      const theirs = new Set(block(miss));
      return between(withGroups(body(entity)).filter((each) => !theirs.has(each)), same ? theirs : withGroups([row]), same);
    },
  };
}

function between(first, second, same) {
  const [ours, theirs] = [new Set(first), new Set(second)];
  return ({ a, b, same: verdict }) => verdict === same && ((ours.has(a) && theirs.has(b)) || (ours.has(b) && theirs.has(a)));
}

function withdraw(test) {
  labels = labels.filter((label) => !test(label));
  settle();
}

function toggle(decision) {
  const undoes = decision.pressed();
  if (undoes && decision.ties) withdraw(decision.ties());
  withdraw(({ by, page }) => by && page === thisPage && (by === decision.key || by === decision.rival));
  if (!undoes) labels = labels.concat(decision.labels().map((label) => ({ ...label, by: decision.key, holds: decision.holds, page: thisPage })));
  // What still implies it came from a file, or from another click.
  withdraw(undoes && decision.pressed() ? decision.causes() : () => false);
}

settle();
