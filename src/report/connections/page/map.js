// The map. Like the matrix, it gives its element, its size, and `light`, which brings out a node or a connection.

// Past this many, a connection is drawn only while one of its ends is pointed at.
const MOST_LINES = 1500;

const isEdge = (item) => "from" in item;
const describe = (item) => (isEdge(item) ? `${fullName(item.from)} → ${fullName(item.to)}\n${portsText(item)}` : isOutside(item) ? item.label : item.id);

const stop = (label, click) => ({ role: "button", tabindex: -1, "aria-label": label, click });

function drawMap(graph, aspect, actions) {
  const layout = layOut(graph, aspect);
  const shown = new Set(graph.edges);
  const pointable = (item) => ({
    click: () => actions.choose(item),
    pointerenter: (event) => actions.point(item, event),
    pointerleave: () => actions.point(null),
  });
  const drawEdge = (edge, role) => {
    const { path, x, y, angle } = layout.route(edge);
    return svg(
      "g",
      { class: `edge ${role} ${edge.ports ? "" : "unknown"}`, ...pointable(edge) },
      svg("path", { class: "grip", d: path }),
      svg("path", { class: "stroke", d: path }),
      svg("path", { class: "head", d: "M0 0L-8 -3.6V3.6Z", transform: `translate(${x} ${y}) rotate(${angle})` }),
    );
  };
  const drawGroup = ({ namespace, title, members, footer, x, y, width, height }) => {
    const heading = { x: x + PADDING, y: y + 16, ...(namespace !== null && stop(`Namespace ${namespace}`, () => actions.filter(`${namespace}/`))) };
    return svg(
      "g",
      { class: namespace === null ? "group outside" : "group", style: `--hue: ${hues.get(namespace) ?? 0}` },
      svg("rect", { x, y, width, height, rx: 10 }),
      svg("text", { class: "heading", ...heading }, shorten(namespace ?? title, width - 30), members && svg("tspan", { dx: 7 }, `${members.length}`)),
      footer && svg("text", { class: "footer", x: x + PADDING, y: y + height - 14 }, footer),
    );
  };
  const drawBox = ({ node, label, x, y, width, height }) =>
    svg(
      "g",
      {
        class: `node ${node.open.length ? "open" : ""} ${graph.matching.has(node) ? "" : "context"} ${node.partial && !isOutside(node) ? "partial" : ""}`,
        transform: `translate(${x} ${y})`,
        ...stop(node.id),
        ...pointable(node),
      },
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: isOutside(node) ? height / 2 : 6 }),
      svg("text", {}, label),
      node.exposed.length && svg("circle", { cx: width / 2 - 3, cy: 2 - height / 2, r: 5 }),
    );
  const boxes = layout.boxes.map((box) => [box.node, drawBox(box)]);
  // In a crowd no line can be pointed at, so a few paths draw them all.
  const drawCrowd = ([role, list]) => svg("g", { class: `edge ${role}` }, svg("path", { class: "stroke", d: list.map((edge) => layout.route(edge).path).join("") }));
  const crowd = () => graph.edges.length <= MOST_LINES && [...groupBy(graph.edges, (edge) => (edge.ports ? "" : "unknown"))].map(drawCrowd);
  const resting = svg("g", { class: "resting" }, isSparse(graph) ? graph.edges.map((edge) => drawEdge(edge, "")) : crowd());
  const bright = svg("g", { class: "bright" });
  const layers = [layout.groups.map(drawGroup), resting, boxes.map(([, box]) => box), bright];
  const element = svg("g", { class: isSparse(graph) ? "" : "crowded" }, layers);
  const light = (item) => {
    const touching = !item ? [] : isEdge(item) ? [item] : kinOf(item).flatMap((node) => [...node.incoming, ...node.outgoing]);
    const lines = touching.filter((edge) => shown.has(edge));
    const near = new Set([item, ...lines.flatMap((edge) => [edge.from, edge.to])]);
    element.classList.toggle("lit", Boolean(item));
    for (const [node, box] of boxes) {
      box.classList.toggle("near", near.has(node));
      box.classList.toggle("chosen", node === item);
    }
    // The lines lie over the other boxes, and under copies of their own.
    const copies = boxes.filter(([node]) => near.has(node)).map(([, box]) => box.cloneNode(true));
    for (const copy of copies) copy.removeAttribute("tabindex");
    const drawn = lines.map((edge) => drawEdge(edge, !isEdge(item) && edge.from !== item && (edge.to === item || isOutside(edge.to)) ? "in" : "out"));
    bright.replaceChildren(svg("g", {}, drawn), svg("g", { class: "copies", "aria-hidden": true }, copies));
  };
  return { element, width: layout.width, height: layout.height, light };
}
