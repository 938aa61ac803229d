// The two pictures. Each gives its element, its size, and `light`, which brings out a node or a connection.

// Past this many, a connection is drawn only while one of its ends is pointed at.
const MOST_LINES = 2500;

const isEdge = (item) => "from" in item;
const describe = (item) => (isEdge(item) ? `${fullName(item.from)} → ${fullName(item.to)}\n${portsText(item)}` : item.id);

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
    const heading = { x: x + PADDING, y: y + 16, click: () => namespace !== null && actions.filter(`${namespace}/`) };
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
        class: `node ${node.open.length ? "open" : ""} ${graph.matching.has(node) ? "" : "context"}`,
        transform: `translate(${x} ${y})`,
        role: "button",
        tabindex: 0,
        "aria-label": node.id,
        keydown: (event) => event.key === "Enter" && actions.choose(node),
        ...pointable(node),
      },
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: isAddress(node) ? height / 2 : 6 }),
      svg("text", {}, label),
      node.exposed.length && svg("circle", { cx: width / 2 - 3, cy: 2 - height / 2, r: 5 }),
    );
  const boxes = layout.boxes.map((box) => [box.node, drawBox(box)]);
  const resting = svg("g", { class: "resting" }, graph.edges.length <= MOST_LINES && graph.edges.map((edge) => drawEdge(edge, "")));
  const bright = svg("g", { class: "bright" });
  const layers = [layout.groups.map(drawGroup), resting, boxes.map(([, box]) => box), bright];
  const element = svg("g", { class: isSparse(graph) ? "" : "crowded" }, layers);
  const light = (item) => {
    const touching = !item ? [] : isEdge(item) ? [item] : [...item.incoming, ...item.outgoing];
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
    const drawn = lines.map((edge) => drawEdge(edge, edge.to === item ? "in" : "out"));
    bright.replaceChildren(svg("g", {}, drawn), svg("g", { class: "copies", "aria-hidden": true }, copies));
  };
  return { element, width: layout.width, height: layout.height, light };
}

// A row for each source and a column for each destination.
function drawMatrix(graph, _aspect, actions) {
  const CELL = 16;
  const size = graph.nodes.length * CELL;
  const isNamed = graph.nodes.length <= 70;
  // Without names the picture is far smaller than life, so its headings are far larger.
  const font = isNamed ? 12 : size / 52;
  const labels = graph.nodes.map((node) => (isNamed ? shorten(fullName(node), 200) : ""));
  const margin = isNamed ? Math.max(...labels.map((label) => ruler.measureText(label).width)) + 34 : font * 11;
  const position = new Map(graph.nodes.map((node, index) => [node, index * CELL]));
  const sideLabels = (text, at, attributes) => [
    svg("text", { x: -6, y: at, "text-anchor": "end", ...attributes }, text),
    svg("text", { x: 6, y: at, transform: "rotate(-90)", ...attributes }, text),
  ];
  const names = graph.nodes.map(
    (node, index) => isNamed && sideLabels(labels[index], (index + 0.5) * CELL, { cursor: "pointer", click: () => actions.choose(node) }),
  );
  const blocks = [...groupBy(graph.nodes, (node) => node.namespace)].map(([namespace, members]) => {
    const at = position.get(members[0]);
    const heading = {
      class: "heading",
      style: `--hue: ${hues.get(namespace) ?? 0}; font-size: ${Math.min(font, members.length * CELL)}px`,
      click: () => namespace !== null && actions.filter(`${namespace}/`),
    };
    return [
      at > 0 && svg("path", { class: "divider", d: `M0 ${at}H${size}M${at} 0V${size}` }),
      !isNamed && sideLabels(shorten(namespace ?? "outside", 95), at + (members.length * CELL) / 2, heading),
    ];
  });
  const kinds = groupBy(graph.edges, (edge) => (!edge.ports ? "unknown" : edge.ports === "all" ? "all" : "some"));
  const square = (edge) => `M${position.get(edge.to) + 1} ${position.get(edge.from) + 1}h14v14h-14z`;
  const cells = [...kinds].map(([kind, members]) => svg("path", { class: `cells ${kind}`, d: members.map(square).join("") }));
  const cross = svg("path", { class: "cross" });
  const shown = new Set(graph.edges);
  const edgeAt = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.target.getScreenCTM().inverse());
    const [from, to] = [y, x].map((at) => graph.nodes[Math.floor(at / CELL)]);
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
  const axis = { class: "axis", style: `font-size: ${font}px`, "text-anchor": "middle", y: font / 2 - margin };
  const axes = [svg("text", { ...axis, x: size / 2 }, "to"), svg("text", { ...axis, x: -size / 2, transform: "rotate(-90)" }, "from")];
  const element = svg("g", { transform: `translate(${margin} ${margin})` }, sheet, cells, blocks, names, axes, cross);
  const light = (item) => {
    const [row, column] = (item && isEdge(item) ? [item.from, item.to] : [item, item]).map((node) => position.get(node));
    const isShown = row !== undefined && column !== undefined;
    cross.setAttribute("d", isShown ? `M0 ${row}h${size}v${CELL}H0zM${column} 0h${CELL}V${size}h${-CELL}z` : "");
  };
  return { element, width: size + margin, height: size + margin, light };
}
