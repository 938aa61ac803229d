// Addresses and DNS names, compared by what they hold and not by their text.

// IPv6 is counted on from the end of IPv4, so that one number orders both.
const IPV6 = 1n << 32n;

function parseAddress(text) {
  const octets = text.split(".");
  if (octets.length === 4 && octets.every((octet) => /^\d{1,3}$/.test(octet) && octet < 256)) {
    return { value: octets.reduce((sum, octet) => sum * 256n + BigInt(octet), 0n), bits: 32, base: 0n };
  }
  const halves = text.split("::").map((half) => (half ? half.split(":") : []));
  const missing = 8 - halves.flat().length;
  const isWhole = halves.length === 1 ? missing === 0 : halves.length === 2 && missing > 0;
  if (!isWhole || !halves.flat().every((group) => /^[\da-f]{1,4}$/.test(group))) return null;
  const groups = [...halves[0], ...Array(missing).fill("0"), ...(halves[1] ?? [])];
  return { value: groups.reduce((sum, group) => sum * 65536n + BigInt(`0x${group}`), 0n), bits: 128, base: IPV6 };
}

// An address, a CIDR or `first-last`, as its first and last number.
function parseRange(text) {
  const [, start, prefix, end] = /^([^/-]+)(?:\/(\d{1,3})|-(.+))?$/.exec(text) ?? [];
  const [first, last] = [start, end ?? start].map((part) => part && parseAddress(part));
  if (!first || first.bits !== last?.bits || prefix > first.bits || first.value > last.value) return null;
  const free = (1n << BigInt(first.bits - (prefix ?? first.bits))) - 1n;
  return [first.base + (first.value & ~free), last.base + (last.value | free)];
}

for (const node of nodes) node.spans = node.ranges.map(parseRange);

const overlaps = (node, [first, last]) => node.spans.some((span) => span[0] <= last && first <= span[1]);
const holds = (node, [first, last]) => node.spans.some((span) => span[0] <= first && last <= span[1]);

// `*` stands for a part of one label, a leading `**.` for one label or more, and `*` alone for any name.
function matchesName(pattern, name) {
  if (/^\*+$/.test(pattern)) return true;
  const isDeep = pattern.startsWith("**.");
  const [wanted, labels] = [pattern.split(".").slice(isDeep ? 1 : 0), name.split(".")];
  const spare = labels.length - wanted.length;
  return (isDeep ? spare > 0 : spare === 0) && wanted.every((part, index) => matchesGlob(part, labels[spare + index]));
}

function matchesGlob(glob, text) {
  const [start, ...parts] = glob.split("*");
  if (!parts.length) return glob === text;
  const end = parts.pop();
  let at = text.startsWith(start) ? start.length : -1;
  for (const part of parts) at = at < 0 || text.indexOf(part, at) < 0 ? -1 : text.indexOf(part, at) + part.length;
  return at >= 0 && at <= text.length - end.length && text.endsWith(end);
}

// The nodes whose connections bear on this one: itself, and the ranges and patterns that share something with it.
function kinOf(node) {
  if (node.kind === "name") return nodes.filter((other) => other === node || (other.kind === "name" && matchesName(other.name, node.name)));
  return node.spans.length ? nodes.filter((other) => node.spans.some((span) => overlaps(other, span))) : [node];
}
