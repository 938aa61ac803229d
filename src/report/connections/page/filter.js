// The part of the graph that a filter leaves. It takes peers and ports as the command does, and parts of names.

const PROTOCOLS = ["tcp", "udp", "sctp"];
const WHOLE = [1, 65535];

// Reads `5432`, `53/udp`, `8000-8010`, `udp` and `tcp 80,443,udp 53` into protocols and ranges, and leaves the other words.
function takePorts(words) {
  const [ports, rest] = [[], []];
  let protocol = null;
  for (const word of words) {
    const parts = word.split(",").filter(Boolean).map((part) => /^(?:(tcp|udp|sctp)[/:]?)?(?:(\d+)(?:[-:](\d+))?)?(?:\/(tcp|udp|sctp))?$/.exec(part));
    if (!parts.length || parts.includes(null)) {
      rest.push(word);
      continue;
    }
    for (const [, before, first, last, after] of parts) {
      // A protocol alone is for the numbers after it or, failing those, for the one before it.
      if (first && ports.at(-1)?.isBare && !before && !after) ports.pop();
      protocol = before ?? protocol;
      if (first) ports.push({ protocol: after ?? protocol, range: [Number(first), Number(last ?? first)] });
      else if (ports.length && !ports.at(-1).protocol) ports.at(-1).protocol = before ?? after;
      else ports.push({ protocol: before ?? after, range: WHOLE, isBare: true });
    }
  }
  return { ports, rest };
}

const portLists = new Map();

function hasPort(edge, wanted) {
  if (!portLists.has(edge.detail)) {
    const texts = [edge.ports, edge.unknown].map((text) => (text === "all" ? PROTOCOLS.join(",") : text.toLowerCase()));
    portLists.set(edge.detail, texts.flatMap((text) => takePorts(text.split(" ")).ports));
  }
  const meets = ({ protocol, range }) => protocol === (wanted.protocol ?? protocol) && range[0] <= wanted.range[1] && wanted.range[0] <= range[1];
  return portLists.get(edge.detail).some(meets);
}

for (const node of nodes) node.texts = [node.id, ...node.labels].map((text) => text.toLowerCase());

// The nodes that `namespace/name[Kind]` means, with wildcards or without. A whole name means only itself.
function inNamespace(namespace, text) {
  const members = workloads.filter((node) => matchesGlob(namespace, node.namespace.toLowerCase()));
  if (/[={]/.test(text)) {
    const labels = text.replace(/[{}]/g, "").split(",").filter(Boolean);
    return members.filter((node) => labels.every((label) => node.texts.includes(label)));
  }
  const [name, kind] = text.replace(/\]$/, "").split("[");
  const isKind = (own) => kind === undefined || own.toLowerCase().startsWith(kind === "svc" ? "service" : kind);
  const named = (glob) => members.filter((node) => isKind(node.kind) && matchesGlob(glob, node.name.toLowerCase()));
  const served = members.filter((node) => isKind("Service") && node.services.some((service) => matchesGlob(name, service)));
  return [named(name), served, kind === undefined ? named(`${name}*`) : []].find((found) => found.length) ?? [];
}

// The nodes that a word means, and what a reader should know of them.
function find(word) {
  const exact = nodes.find((node) => node.id === word && (node.kind === "host" || node.ranges.length > 1));
  if (exact) return { found: kinOf(exact) };
  const range = parseRange(word);
  if (range) {
    const hasNames = nodes.some((node) => node.kind === "name");
    const note = `Shown is every range that shares an address with ${word}.${hasNames ? " A DNS name that a rule allows may have such an address too." : ""}`;
    return { found: nodes.filter((node) => overlaps(node, range)), note };
  }
  const [, service, home] = /^([^./]+)\.([^./]+)\.svc(?:\.cluster\.local)?$/.exec(word) ?? [];
  if (service) return { found: inNamespace(home, `${service}[service]`) };
  const [first, ...others] = word.split("/");
  const isNamespace = (text) => [...spaces.keys()].some((name) => matchesGlob(text, name.toLowerCase()));
  if (others.length && isNamespace(first)) return { found: inNamespace(first, others.join("/")) };
  if (others.length === 2 && isNamespace(others[0])) return { found: inNamespace(others[0], `${others[1]}[${first}]`) };
  if (!others.length && /[*[]/.test(word) && inNamespace("*", word).length) return { found: inNamespace("*", word) };
  // What is left of a word with a slash is the key of a label, never the end of a namespace's name.
  const found = nodes.filter((node) => node.texts.some((text, index) => (index > 0 || !others.length || isOutside(node)) && text.includes(word)));
  if (!/^[a-z\d_*-]+(\.[a-z\d_*-]+)*\.[a-z]{2,}$/.test(word) || found.some((node) => !isOutside(node))) return { found };
  const mayBeIt = (node) => node.spans.length || found.includes(node) || (node.kind === "name" && matchesName(node.name, word));
  return { found: nodes.filter(mayBeIt), note: `The address of ${word} is not known, so all ranges are shown too. \`kubevet reach\` answers for one name.` };
}

// The nodes that match, their connections, and the nodes at the other ends.
function narrow(filter, mark) {
  const { ports, rest } = takePorts(filter.toLowerCase().split(/\s+/).filter(Boolean));
  const results = rest.map(find);
  const sets = [...results.map(({ found }) => new Set(found)), ...(mark ? [MARKS[mark].nodes] : [])];
  let matching = new Set(nodes.filter((node) => sets.every((set) => set.has(node))));
  // Where no one peer fits all words, they are about the two ends.
  const isAcross = !matching.size && results.length > 1;
  const fits = ({ from, to }) => (isAcross ? sets.every((set) => set.has(from) || set.has(to)) : matching.has(from) || matching.has(to));
  const isOnPort = (edge) => !ports.length || ports.some((port) => hasPort(edge, port));
  const shownEdges = edges.filter((edge) => fits(edge) && isOnPort(edge) && (mark !== "unknown" || edge.unknown));
  const shown = new Set(ports.length ? [] : matching);
  for (const edge of shownEdges) shown.add(edge.from).add(edge.to);
  if (isAcross) matching = shown;
  const notes = results.map(({ note }) => note).filter(Boolean);
  return { nodes: nodes.filter((node) => shown.has(node)), edges: shownEdges, matching, notes, mark, isFiltered: sets.length + ports.length > 0 };
}
