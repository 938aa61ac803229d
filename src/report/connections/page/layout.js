// Where the map puts things. A layout has boxes, groups, a size, and a route for each connection.

const BOX_HEIGHT = 26;
const PADDING = 12;
const HEADING = 32;
const MOST_COLUMNS = 6;
const COLUMN_GAP = 58;
const CARD_GAP = 16;
const CHIP_GAP = 7;
const CHIP_PITCH = 28;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

const widths = new Map();

function widthOf(text) {
  if (!widths.has(text)) widths.set(text, ruler.measureText(text).width);
  return widths.get(text);
}

// Cuts from the middle, because generated names differ at the end.
function shorten(text, width) {
  let short = text;
  for (let half = Math.min(text.length >> 1, 30); half > 1 && widthOf(short) > width; half--) {
    short = `${text.slice(0, half)}…${text.slice(1 - half)}`;
  }
  return short;
}

// Cutting must not make two names of one namespace look the same.
function labelsOf(members, textOf, widthFor) {
  const labels = new Map(members.map((node) => [node, shorten(textOf(node), widthFor(node))]));
  for (const alike of groupBy(members, (node) => `${node.namespace}/${labels.get(node)}`).values()) {
    if (alike.length > 1) for (const node of alike) labels.set(node, textOf(node));
  }
  return labels;
}

const makeBox = (node, label) => ({ node, label, width: Math.max(56, widthOf(label) + 20), height: BOX_HEIGHT });

const widest = (boxes) => boxes.reduce((width, box) => Math.max(width, box.width), 0);
// A phone has no room for lanes.
const isNarrow = () => innerWidth <= 600;
const isSparse = (graph) => !isNarrow() && graph.nodes.length <= 60 && graph.edges.length <= 8 + 3 * graph.nodes.length;
const layOut = (graph, aspect) => (isSparse(graph) ? flowLayout(graph) : cardLayout(graph, aspect));

// Callers stand left of what they call. Connections that close a cycle are left out of the count.
function columnsOf(members, links) {
  const next = groupBy(links, (edge) => edge.from);
  const called = new Set(links.map((edge) => edge.to));
  const [seen, order] = [new Set(), []];
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const edge of next.get(node) ?? []) visit(edge.to);
    order.unshift(node);
  };
  const lead = (node) => (called.has(node) ? 0 : 2) + Math.sign(node.exposed.length);
  [...members].sort((a, b) => lead(b) - lead(a)).forEach(visit);
  const depth = new Map(members.map((node) => [node, 0]));
  for (const [position, node] of order.entries()) {
    for (const { to } of next.get(node) ?? []) {
      if (order.indexOf(to) > position) depth.set(to, Math.max(depth.get(to), depth.get(node) + 1));
    }
  }
  // A caller that nothing calls moves up to what it calls, unless it is an entrance.
  for (const node of members.filter((node) => next.has(node) && !called.has(node) && !node.exposed.length)) {
    depth.set(node, Math.min(...next.get(node).map((edge) => depth.get(edge.to))) - 1);
  }
  const squeeze = Math.min(1, MOST_COLUMNS / (Math.max(0, ...depth.values()) + 1));
  const unlinked = members.filter((node) => !next.has(node) && !called.has(node));
  for (const loose of groupBy(unlinked, (node) => node.namespace).values()) {
    loose.forEach((node, index) => depth.set(node, Math.floor(index / Math.max(4, Math.ceil(loose.length / 4)))));
  }
  return (node) => Math.floor(depth.get(node) * squeeze);
}

// Each namespace is a lane, and traffic runs left to right. Addresses stand at both sides.
function flowLayout(graph) {
  const members = graph.nodes.filter((node) => !isOutside(node));
  const columnOf = columnsOf(members, graph.edges.filter((edge) => !isOutside(edge.from) && !isOutside(edge.to)));
  const last = Math.max(0, ...members.map(columnOf));
  const labels = labelsOf(graph.nodes, (node) => node.label, () => 190);
  const place = (node, column) => [node, { ...makeBox(node, labels.get(node)), column, lane: node.namespace, links: [] }];
  const inside = new Map(members.map((node) => place(node, columnOf(node))));
  const sources = new Map(graph.edges.filter((edge) => isOutside(edge.from)).map((edge) => place(edge.from, -1)));
  const targets = new Map(graph.edges.filter((edge) => isOutside(edge.to)).map((edge) => place(edge.to, last + 1)));
  const boxes = [...inside.values(), ...sources.values(), ...targets.values()];

  // A connection that skips columns gets a gap in each, so that it passes behind no box. Those with one end share gaps.
  const gaps = new Map();
  const chains = new Map();
  for (const edge of graph.edges) {
    const [from, to] = [inside.get(edge.from) ?? sources.get(edge.from), inside.get(edge.to) ?? targets.get(edge.to)];
    const step = Math.sign(to.column - from.column);
    const lane = from.lane ?? to.lane;
    const owner = edge.to.incoming.length > edge.from.outgoing.length ? `to ${edge.to.index}` : `from ${edge.from.index}`;
    const chain = [from];
    for (let column = from.column + step; column !== to.column; column += step) {
      const key = `${owner} ${step} ${column} ${lane}`;
      if (!gaps.has(key)) gaps.set(key, { column, lane, width: 0, height: 0, links: [] });
      chain.push(gaps.get(key));
    }
    chain.push(to);
    chain.slice(1).forEach((stop, index) => {
      stop.links.push(chain[index]);
      chain[index].links.push(stop);
    });
    chains.set(edge, chain);
  }

  const stops = [...boxes, ...gaps.values()];
  const columns = [...groupBy(stops, (stop) => stop.column)].sort(([a], [b]) => a - b).map(([, column]) => column);
  let x = PADDING;
  for (const column of columns) {
    const width = Math.max(widest(column), column[0].lane === null ? 100 : 0);
    for (const stop of column) Object.assign(stop, { x: x + width / 2, y: 0, width });
    x += width + COLUMN_GAP;
  }
  const groups = stackLanes(stops.filter((stop) => stop.lane !== null), columns);
  const height = groups.reduce((bottom, group) => Math.max(bottom, group.y + group.height), 0);
  groups.push(...sideGroup([...sources.values()], "From outside"), ...sideGroup([...targets.values()], "To outside"));
  return {
    boxes,
    groups,
    width: x - COLUMN_GAP + 2 * PADDING,
    height: Math.max(height, ...groups.map((group) => group.y + group.height)),
    route: (edge) => flowRoute(chains.get(edge)),
  };
}

const slot = (stop) => stop.height + (stop.node ? 22 : 14);
const pull = (stop) => (stop.links.length ? stop.links.reduce((sum, other) => sum + other.y, 0) / stop.links.length : stop.y);

// Orders a column by where its links pull, as near to there as the others and the limits allow.
function settle(column, top, bottom) {
  const wanted = new Map(column.map((stop) => [stop, pull(stop)]));
  column.sort((a, b) => wanted.get(a) - wanted.get(b));
  const runs = [];
  for (const stop of column) {
    let run = { stops: [stop], size: slot(stop), start: wanted.get(stop) - slot(stop) / 2 };
    for (;;) {
      run.start = Math.max(top, Math.min(run.start, bottom - run.size));
      const above = runs.at(-1);
      if (!above || above.start + above.size <= run.start) break;
      runs.pop();
      const start = (above.start * above.size + (run.start - above.size) * run.size) / (above.size + run.size);
      run = { stops: [...above.stops, ...run.stops], size: above.size + run.size, start };
    }
    runs.push(run);
  }
  for (let { stops, start } of runs) {
    for (const stop of stops) stop.y = (start += slot(stop)) - slot(stop) / 2;
  }
}

function stackLanes(stops, columns) {
  const left = Math.min(...stops.map((stop) => stop.x - stop.width / 2)) - PADDING;
  const width = Math.max(...stops.map((stop) => stop.x + stop.width / 2)) + PADDING + 8 - left;
  const limits = new Map();
  let y = 0;
  const start = (lane) => Math.min(...lane.filter((stop) => stop.node).map((box) => box.column));
  const lanes = [...groupBy(stops, (stop) => stop.lane)].sort(([, a], [, b]) => start(a) - start(b));
  const groups = lanes.map(([namespace, lane]) => {
    const cells = [...groupBy(lane, (stop) => stop.column).values()];
    const inner = Math.max(...cells.map((cell) => cell.reduce((sum, stop) => sum + slot(stop), 0)));
    const group = { namespace, x: left, y, width, height: HEADING - 6 + inner + 4 };
    limits.set(namespace, [y + HEADING - 6, y + HEADING - 6 + inner]);
    for (const cell of cells) cell.forEach((stop, index) => (stop.y = y + HEADING + (inner * (index + 0.5)) / cell.length));
    y += group.height + 10;
    return group;
  });
  limits.set(null, [HEADING, Infinity]);
  for (let sweep = 0; sweep < 13; sweep++) {
    for (const column of sweep % 2 ? [...columns].reverse() : columns) {
      for (const [lane, cell] of groupBy(column, (stop) => stop.lane)) settle(cell, ...limits.get(lane));
    }
  }
  return groups;
}

function sideGroup(boxes, title) {
  if (!boxes.length) return [];
  const y = Math.min(...boxes.map((box) => box.y)) - BOX_HEIGHT / 2 - HEADING;
  const height = Math.max(...boxes.map((box) => box.y)) + BOX_HEIGHT / 2 + PADDING - y;
  return [{ namespace: null, title, x: boxes[0].x - boxes[0].width / 2 - PADDING, y, width: boxes[0].width + 2 * PADDING, height }];
}

// A route is a path, and the point and the angle at which it arrives.
function flowRoute(chain) {
  const [from, to] = [chain[0], chain.at(-1)];
  const step = Math.sign(to.column - from.column);
  if (step === 0) {
    const x = from.x + from.width / 2;
    const bulge = x + Math.min(44, 22 + Math.abs(to.y - from.y) / 8);
    return { path: `M${x} ${from.y}C${bulge} ${from.y} ${bulge} ${to.y - 6} ${x + 6} ${to.y - 6}`, x, y: to.y - 6, angle: 180 };
  }
  // Connections that run backwards lie lower, so that both of a pair can be seen.
  const level = (stop) => stop.y + (step < 0 && stop.node ? 7 : 0);
  let x = from.x + (step * from.width) / 2;
  let path = `M${x} ${level(from)}`;
  chain.slice(1).forEach((stop, index) => {
    const entry = stop.x - step * (stop.width / 2 + (stop === to ? 6 : 0));
    path += `C${(x + entry) / 2} ${level(chain[index])} ${(x + entry) / 2} ${level(stop)} ${entry} ${level(stop)}`;
    x = entry + step * (stop === to ? 6 : stop.width);
    path += stop === to ? "" : `H${x}`;
  });
  return { path, x, y: level(to), angle: step > 0 ? 0 : 180 };
}

// For a large graph: each namespace is a card. Of the ways to pack them, the one that best fills the window wins.
function cardLayout(graph, aspect) {
  const labels = labelsOf(graph.nodes, (node) => node.label, (node) => (isOutside(node) || graph.nodes.length <= 80 ? 200 : 110));
  const boxes = graph.nodes.map((node) => makeBox(node, labels.get(node)));
  const cards = [...groupBy(boxes, (box) => box.node.namespace)].map(([namespace, members]) => ({
    namespace,
    members,
    pitch: widest(members) + CHIP_GAP,
  }));
  const extent = ({ width, height }) => Math.max(width / aspect, height);
  const narrowest = Math.max(246, ...cards.map((card) => card.pitch + 2 * PADDING));
  let best = pack(cards, narrowest, 1);
  for (let width = narrowest; width < 6000; width *= 1.02) {
    // Once a packing is wider than the best is large, so are all with more columns.
    for (let columns = 1; columns <= Math.min(cards.length, 30) && (columns * width) / aspect < extent(best); columns++) {
      const packing = pack(cards, width, columns);
      if (extent(packing) < extent(best)) best = packing;
    }
  }
  for (const group of best.groups) {
    const cell = (group.width - 2 * PADDING + CHIP_GAP) / group.across;
    group.members.forEach((box, index) => {
      Object.assign(box, { width: cell - CHIP_GAP, height: CHIP_PITCH - CHIP_GAP });
      box.x = group.x + PADDING + (index % group.across) * cell + box.width / 2;
      box.y = group.y + HEADING + Math.floor(index / group.across) * CHIP_PITCH + box.height / 2;
    });
    group.footer = group.namespace !== null && footerOf(group.namespace, group.width);
  }
  const boxOf = new Map(boxes.map((box) => [box.node, box]));
  return { ...best, boxes, route: (edge) => arcRoute(boxOf.get(edge.from), boxOf.get(edge.to)) };
}

// Whom a namespace reaches, whatever the filter leaves of that.
function footerOf(namespace, width) {
  const members = spaces.get(namespace);
  const reached = new Set(members.flatMap((node) => node.outgoing.map((edge) => edge.to.namespace)));
  const others = [...reached].filter((name) => name !== namespace).map((name) => name ?? "outside");
  if (data.partialNamespaces.includes(namespace)) return "only partly on this page";
  if (!others.length) return "reaches no other";
  return `→ ${widthOf(others.join(", ")) > width - 40 ? counted(others.length, "other") : others.join(", ")}`;
}

function pack(cards, width, columns) {
  const bottoms = Array(columns).fill(0);
  const groups = cards.map(({ namespace, members, pitch }) => {
    const across = Math.max(1, Math.floor((width - 2 * PADDING + CHIP_GAP) / pitch));
    const height = HEADING + Math.ceil(members.length / across) * CHIP_PITCH + 20;
    const column = bottoms.indexOf(Math.min(...bottoms));
    const y = bottoms[column];
    bottoms[column] += height + CARD_GAP;
    return { namespace, title: "Outside", members, across, x: column * (width + CARD_GAP), y, width, height };
  });
  return { groups, width: columns * (width + CARD_GAP) - CARD_GAP, height: Math.max(...bottoms) - CARD_GAP };
}

function arcRoute(from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bend = 0.12 + 22 / Math.hypot(dx, dy);
  const via = { x: from.x + dx / 2 + dy * bend, y: from.y + dy / 2 - dx * bend };
  const border = (box) => {
    const share = Math.min(box.width / 2 / Math.abs(via.x - box.x), box.height / 2 / Math.abs(via.y - box.y), 0.95);
    return { x: box.x + (via.x - box.x) * share, y: box.y + (via.y - box.y) * share };
  };
  const [start, end] = [border(from), border(to)];
  const angle = (Math.atan2(to.y - via.y, to.x - via.x) * 180) / Math.PI;
  return { path: `M${start.x} ${start.y}Q${via.x} ${via.y} ${end.x} ${end.y}`, ...end, angle };
}
