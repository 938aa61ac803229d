// The data, and the part of it that a filter leaves. Names reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const nodes = data.nodes.map((node, index) => ({ ...node, index, incoming: [], outgoing: [] }));
const edges = data.edges.map(([from, to, detail, egress, ingress]) => ({
  ...data.details[detail],
  from: nodes[from],
  to: nodes[to],
  egress,
  ingress,
}));

const isAddress = (node) => node.namespace === null;
const byName = new Intl.Collator("en", { numeric: true }).compare;
const spaceOrder = (a, b) => isAddress(a) - isAddress(b) || byName(a.namespace, b.namespace);
nodes.sort((a, b) => spaceOrder(a, b) || (isAddress(a) ? a.index - b.index : byName(a.name, b.name)));
const rank = new Map(nodes.map((node, position) => [node, position]));
edges.sort((a, b) => rank.get(a.from) - rank.get(b.from) || rank.get(a.to) - rank.get(b.to));
for (const edge of edges) {
  edge.from.outgoing.push(edge);
  edge.to.incoming.push(edge);
}

const workloads = nodes.filter((node) => !isAddress(node));
const namespaces = [...new Set(workloads.map((node) => node.namespace))];
const hues = new Map(namespaces.map((name, index) => [name, (215 + index * 137.5) % 360]));
const fullName = (node) => (isAddress(node) ? node.name : `${node.namespace}/${node.name}`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const portsText = (edge) => [edge.ports, edge.unknown && `${edge.unknown}?`].filter(Boolean).join(" + ");

const MARKS = {
  open: { label: "not isolated", test: (node) => node.open.length > 0 },
  exposed: { label: "exposed", test: (node) => node.exposed.length > 0 },
  unknown: { label: "cannot tell", test: (node) => [...node.incoming, ...node.outgoing].some((edge) => edge.unknown) },
};

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function hasPort(edge, port) {
  const text = `${edge.ports},${edge.unknown}`;
  const ranges = [...text.matchAll(/(\d+)(?:-(\d+))?/g)];
  return text.includes("all") || ranges.some(([, first, last]) => Number(first) <= port && port <= Number(last ?? first));
}

// `shop/` is that namespace alone; any other word may be part of a name or a label.
function hasWord(node, word) {
  if (word.endsWith("/")) return `${node.namespace}/`.toLowerCase() === word;
  return [node.id, ...node.labels].some((text) => text.toLowerCase().includes(word));
}

// The nodes that match, their connections, and the nodes at the other ends. A number is a port.
function narrow(filter, mark) {
  const terms = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const ports = terms.filter((term) => /^\d+$/.test(term));
  const words = terms.filter((term) => !ports.includes(term));
  const matching = new Set(
    nodes.filter((node) => words.every((word) => hasWord(node, word)) && (!mark || (!isAddress(node) && MARKS[mark].test(node)))),
  );
  const shownEdges = edges.filter(
    (edge) =>
      (matching.has(edge.from) || matching.has(edge.to)) &&
      ports.every((port) => hasPort(edge, Number(port))) &&
      (mark !== "unknown" || edge.unknown),
  );
  const shown = new Set(ports.length ? [] : matching);
  for (const edge of shownEdges) shown.add(edge.from).add(edge.to);
  return { nodes: nodes.filter((node) => shown.has(node)), edges: shownEdges, matching };
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const picture = document.getElementById("picture");
const svg = (tag, attributes, ...children) => fill(document.createElementNS(picture.namespaceURI, tag), attributes, children);
