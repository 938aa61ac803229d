// The data. Names reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes.map((node, index) => ({ ...node, index, incoming: [], outgoing: [] }));
const edges = data.edges.map(([from, to, detail, egress, ingress]) => ({
  ...data.details[detail],
  detail,
  from: nodes[from],
  to: nodes[to],
  egress,
  ingress,
}));

// An address, a DNS name or a host.
const isOutside = (node) => node.namespace === null;
const byName = new Intl.Collator("en", { numeric: true }).compare;
const spaceOrder = (a, b) => isOutside(a) - isOutside(b) || byName(a.namespace, b.namespace);
nodes.sort((a, b) => spaceOrder(a, b) || (isOutside(a) ? a.index - b.index : byName(a.name, b.name)));
nodes.forEach((node, rank) => (node.rank = rank));
const byEnds = (a, b) => a.from.rank - b.from.rank || a.to.rank - b.to.rank;
edges.sort(byEnds);
for (const edge of edges) {
  edge.from.outgoing.push(edge);
  edge.to.incoming.push(edge);
}

const workloads = nodes.filter((node) => !isOutside(node));
const spaces = groupBy(workloads, (node) => node.namespace);
const hues = new Map([...spaces.keys()].map((name, index) => [name, (215 + index * 137.5) % 360]));
for (const namesakes of groupBy(nodes, (node) => `${node.namespace}/${node.name}`).values()) {
  for (const node of namesakes) node.label = namesakes.length > 1 ? `${node.name}[${node.kind}]` : node.name;
}

const fullName = (node) => (isOutside(node) ? node.label : `${node.namespace}/${node.label}`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const portsText = (edge) => [edge.ports, edge.unknown && `${edge.unknown}?`].filter(Boolean).join(" + ");

// "Any address" is two ranges, IPv4 and IPv6, which the command lists apart.
const weight = (edge) => Math.max(1, edge.from.ranges.length, edge.to.ranges.length);
const total = (list) => list.reduce((sum, edge) => sum + weight(edge), 0);

const MARKS = {
  open: { label: "not isolated", test: (node) => node.open.length > 0, why: (node) => node.open.join(" and ") },
  exposed: { label: "exposed", test: (node) => node.exposed.length > 0, why: (node) => node.exposed.join(", ") },
  unknown: {
    label: "cannot tell",
    test: (node) => [node.incoming, node.outgoing].some((list) => list.some((edge) => edge.unknown)),
    why: (node) => counted(total([...node.incoming, ...node.outgoing].filter((edge) => edge.unknown)), "connection"),
  },
};
for (const mark of Object.values(MARKS)) mark.nodes = new Set(workloads.filter((node) => !node.partial && mark.test(node)));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const byId = (id) => document.getElementById(id);
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const picture = byId("picture");
const svg = (tag, attributes, ...children) => fill(document.createElementNS(picture.namespaceURI, tag), attributes, children);
