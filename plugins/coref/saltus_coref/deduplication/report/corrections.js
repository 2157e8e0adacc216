// The reader's corrections. Labels are the only state: a button is pressed if they imply it.
// A label's `by` is the click that made it, or is missing if it came from a file.

const given = data.labels.map(([a, b, same, asked]) => ({ a, b, same, asked }));
const entityById = new Map([...data.entities.flatMap((each) => each.near), ...data.entities].map((e) => [e.id, e]));
let labels = [...given];
let current; // what follows from them

function settle() {
  const { kept, groups } = standing(labels);
  const seconds = new Map();
  for (const { a, b, same } of kept) {
    if (same === false) seconds.set(b, (seconds.get(b) ?? new Set()).add(a));
  }
  const confirmed = standing(kept.filter(({ by }) => !by || by.startsWith("confirm"))).groups;
  current = { groups, seconds, confirmed, bodies: new Map() };
  const stand = new Set(kept);
  current.overruled = distinct(labels.filter((label) => !stand.has(label))).length;
  // After a split or a join, what the card leaves together must stay together.
  const touched = new Set(kept.flatMap(({ holds }) => holds ?? []));
  const support = [...touched].flatMap((id) => star(body(entityById.get(id))));
  current.labels = distinct([...kept, ...support.filter((label) => groups.add(label))]);
  current.labelled = new Set(current.labels.flatMap(({ a, b }) => [a, b]));
}

const star = ([a, ...others]) => others.map((b) => ({ a, b, same: true }));
const across = (ours, theirs, same) => ours.flatMap((a) => theirs.map((b) => ({ a, b, same })));
const withGroups = (rows) => [...new Set(rows.flatMap((row) => [...current.groups.of(row).records]))];
const related = (rows, row, same) => rows.some((each) => current.groups.same(each, row) === same);

// An entity's records, less those that are split off. A split names the one that leaves second.
function body(entity) {
  if (!current.bodies.has(entity.members)) {
    const { members } = entity;
    const leaves = (row) => members.some((other) => current.seconds.get(row)?.has(other));
    const rows = [];
    for (const row of [...members.filter((each) => !leaves(each)), ...members.filter(leaves)]) {
      if (!related(rows, row, false)) rows.push(row);
    }
    current.bodies.set(members, members.filter((row) => rows.includes(row)));
  }
  return current.bodies.get(entity.members);
}

// The records that go with a near miss: its entity, unless it is split off from that.
function block(miss) {
  const { row } = miss.records[0];
  return body(miss).includes(row) ? [row, ...body(miss).filter((each) => each !== row)] : [row];
}

// A decision can say whether it holds, why it cannot be made, its labels, and which oppose undoing it.
function splitting(entity, row) {
  const others = () => body(entity).filter((each) => each !== row);
  const bound = (other) => row in data.rules && data.rules[row].group === data.rules[other].group;
  return {
    key: `split ${row}`,
    holds: [entity.id],
    pressed: () => !body(entity).includes(row),
    obstacle: () => (!others().length && "It is the last record.") || (others().some(bound) && "--same-if joins it to another."),
    labels: () => across([...new Set([...entity.members, ...withGroups(others())])].filter((each) => each !== row), [row], false),
    causes: () => between(withGroups(others()), withGroups([row]), false),
  };
}

function confirming(entity) {
  return {
    key: `confirm ${entity.id}`,
    pressed: () => body(entity).length > 1 && star(body(entity)).every(({ a, b }) => current.confirmed.same(a, b)),
    obstacle: () => body(entity).length < 2 && "One record is left.",
    labels: () => star(body(entity)),
    causes: () => (label) => !label.by && between(entity.members, withGroups(entity.members), true)(label),
  };
}

function deciding(entity, miss, same) {
  const { row } = miss.records[0];
  const pair = [entity.id, miss.id].sort().join(" ");
  const ruled = () => {
    const [groups, [first, ...others]] = [new Groups(), [...body(entity), ...block(miss)]];
    const refused = others.find((other) => !groups.add({ a: first, b: other, same: true }));
    return refused !== undefined && `${groups.rule(first, refused)} keeps them apart.`;
  };
  return {
    key: `${same ? "join" : "apart"} ${pair}`,
    rival: `${same ? "apart" : "join"} ${pair}`,
    holds: same ? [entity.id, ...(block(miss).length > 1 ? [miss.id] : [])] : [],
    pressed: () => related(body(entity), row, same),
    obstacle: () => same && ruled(),
    labels: () => [...across(body(entity), [row], same), ...across(body(entity).slice(0, 1), block(miss).slice(1), same)],
    causes: () => between(withGroups(body(entity)).filter((each) => !block(miss).includes(each)), same ? block(miss) : withGroups([row]), same),
  };
}

function between(ours, theirs, same) {
  return (label) => label.same === same &&
    [[label.a, label.b], [label.b, label.a]].some(([a, b]) => ours.includes(a) && theirs.includes(b));
}

function withdraw(test) {
  labels = labels.filter((label) => !test(label));
  settle();
}

function toggle(decision) {
  const undoes = decision.pressed();
  withdraw(({ by }) => by && (by === decision.key || (!undoes && by === decision.rival)));
  if (!undoes) labels.push(...decision.labels().map((label) => ({ ...label, by: decision.key, holds: decision.holds })));
  // What still implies it came from a file, or from another click.
  withdraw(undoes && decision.pressed() ? decision.causes() : () => false);
}

settle();
