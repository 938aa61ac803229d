// The matrix: a row for each source and a column for each destination. Its names stay at the edges while it is moved.

const CELL = 16;
// In pixels on the screen. In lower rows there is room only for the names of namespaces.
const LOWEST_NAMED_ROW = 9;

function drawMatrix(graph, _aspect, actions) {
  const size = graph.nodes.length * CELL;
  const labels = labelsOf(graph.nodes, fullName, () => Math.min(200, picture.clientWidth / 3, picture.clientHeight / 3));
  const margin = Math.min(picture.clientWidth / 2, graph.nodes.reduce((most, node) => Math.max(most, widthOf(labels.get(node))), 60) + 12);
  const position = new Map(graph.nodes.map((node, index) => [node, index * CELL]));
  const blocks = [...groupBy(graph.nodes, (node) => node.namespace)];
  const dividers = blocks.slice(1).map(([, [first]]) => `M0 ${position.get(first)}H${size}M${position.get(first)} 0V${size}`);
  const kinds = groupBy(graph.edges, (edge) => (!edge.ports ? "unknown" : edge.ports === "all" ? "all" : "some"));
  const square = (edge) => `M${position.get(edge.to) + 1} ${position.get(edge.from) + 1}h14v14h-14z`;
  const cells = [...kinds].map(([kind, members]) => svg("path", { class: `cells ${kind}`, d: members.map(square).join("") }));
  const cross = svg("path", { class: "cross" });
  const shown = new Set(graph.edges);
  const edgeAt = (event) => {
    const [x, y] = pointOf(event);
    const [from, to] = [y - camera.y, x - camera.x].map((at) => graph.nodes[Math.floor(at / camera.scale / CELL)]);
    return from?.outgoing.find((edge) => edge.to === to && shown.has(edge)) ?? null;
  };
  const sheet = svg("rect", {
    class: "sheet",
    width: size,
    height: size,
    click: (event) => actions.choose(edgeAt(event)),
    pointermove: (event) => actions.point(edgeAt(event), event),
    pointerleave: () => actions.point(null),
  });
  const light = (item) => {
    const [row, column] = (item && isEdge(item) ? [item.from, item.to] : [item, item]).map((node) => position.get(node));
    const isShown = row !== undefined && column !== undefined;
    cross.setAttribute("d", isShown ? `M0 ${row}h${size}v${CELL}H0zM${column} 0h${CELL}V${size}h${-CELL}z` : "");
  };

  const names = graph.nodes.map((node) => ({ text: labels.get(node), at: position.get(node), length: CELL, class: "name", click: () => actions.choose(node) }));
  const headings = blocks.map(([namespace, members]) => ({
    text: shorten(namespace ?? "outside", margin - 20),
    at: position.get(members[0]),
    length: members.length * CELL,
    class: "heading",
    hue: hues.get(namespace) ?? 0,
    click: () => namespace !== null && actions.filter(`${namespace}/`),
  }));
  const overlay = ({ x, y, scale }) => {
    const along = (offset, room, place) =>
      (CELL * scale < LOWEST_NAMED_ROW ? headings : names).map(({ text, at, length, hue = 0, ...attributes }) => {
        const [start, end] = [offset + at * scale, offset + (at + length) * scale];
        // A heading stays with the part of its namespace that is in sight.
        const middle = length > CELL ? (Math.max(margin, start) + Math.min(room, end)) / 2 : (start + end) / 2;
        const isInSight = margin < middle && middle < room && end > margin && start < room;
        const style = `--hue: ${hue}; font-size: ${Math.min(12, length * scale)}px`;
        return isInSight && length * scale >= 5 && svg("text", { ...attributes, style, ...place(middle) }, text);
      });
    const [width, height] = [picture.clientWidth, picture.clientHeight];
    return svg(
      "g",
      {},
      svg("path", { class: "margin", d: `M0 0H${width}V${margin}H${margin}V${height}H0z` }),
      along(y, height, (at) => ({ x: margin - 6, y: at, "text-anchor": "end" })),
      along(x, width, (at) => ({ x: 6 - margin, y: at, transform: "rotate(-90)" })),
      svg("text", { class: "axis", x: margin - 16, y: margin - 28, "text-anchor": "end" }, "to →"),
      svg("text", { class: "axis", x: margin - 16, y: margin - 12, "text-anchor": "end" }, "from ↓"),
    );
  };
  const element = svg("g", {}, sheet, cells, svg("path", { class: "divider", d: dividers.join("") }), cross);
  return { element, width: size, height: size, margin, leastScale: 0.75, overlay, light };
}
