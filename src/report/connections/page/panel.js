// The side panel: every connection shown, one node's, or the rules behind one.

const ROWS_AT_ONCE = 150;

// `draw` gets each item with the one before it.
function inBatches(list, draw, start = 0) {
  const end = start + ROWS_AT_ONCE;
  const more = (event) => {
    const next = inBatches(list, draw, end);
    event.target.replaceWith(next);
    next.querySelector("button").focus();
  };
  const rest = end < list.length && html("button", { class: "row link", click: more }, "Show more");
  return html("div", {}, list.slice(start, end).map((item, index) => draw(item, list[start + index - 1])), rest);
}

const row = (item, label, detail, actions) =>
  html(
    "button",
    { class: "row", click: () => actions.choose(item), pointerenter: () => actions.light(item), pointerleave: () => actions.light(null) },
    html("span", {}, label),
    html("span", { class: item.unknown ? "ports unknown" : "ports" }, detail),
  );
const edgeRow = (edge, label, actions) => row(edge, weight(edge) > 1 ? `${label} (IPv4 and IPv6)` : label, portsText(edge), actions);
const notice = (kind, text) => html("p", { class: `notice ${kind}` }, text);
const backLink = (actions) => html("button", { class: "link back", click: () => actions.choose(null) }, "← All connections");

function overviewPanel(graph, actions) {
  const members = graph.nodes.filter((node) => !isOutside(node));
  const own = members.filter((node) => !node.partial);
  const neighbours = members.length > own.length ? `, and ${counted(members.length - own.length, "neighbour")}` : "";
  const untold = total(graph.edges.filter((edge) => edge.unknown));
  const label = ({ from, to }) => `${from.label} → ${from.namespace === to.namespace ? to.label : fullName(to)}`;
  const draw = (edge, last) => [
    last?.from.namespace !== edge.from.namespace && html("h3", {}, `From ${edge.from.namespace ?? "outside"}`),
    edgeRow(edge, label(edge), actions),
  ];
  const mark = MARKS[graph.mark];
  const marked = mark ? members.filter((node) => mark.nodes.has(node) && graph.matching.has(node)) : [];
  return [
    html("h2", {}, counted(total(graph.edges.filter((edge) => edge.ports)), "connection"), graph.isFiltered && " left by the filter"),
    html(
      "p",
      { class: "soft" },
      `${counted(own.length, "workload")} in ${counted(new Set(own.map((node) => node.namespace)).size, "namespace")}${neighbours}.`,
      untold > 0 && ` ${untold.toLocaleString("en")} cannot be told.`,
    ),
    graph.notes.map((note) => notice("", note)),
    mark
      ? html("section", { id: "marked" }, html("h3", {}, `${mark.label} (${marked.length})`), inBatches(marked, (node) => row(node, fullName(node), mark.why(node), actions)))
      : html("p", { class: "soft" }, "Choose a connection for its rules, a workload for its connections, or a namespace to see it alone."),
    inBatches(graph.edges, draw),
  ];
}

const SORTS = { range: "Addresses outside the cluster", name: "A DNS name", host: "A part of the cluster that is no pod" };

function nodePanel(node, actions) {
  const kin = kinOf(node);
  const isByName = isOutside(node) && !node.spans.length;
  const section = (role, title, side, [own, other]) => {
    const list = kin.flatMap((each) => each[side]).sort((a, b) => a[other].rank - b[other].rank);
    const isPart = (edge) => !node.spans.every((span) => holds(edge[own], span));
    const label = (edge) => fullName(edge[other]) + (edge[own] === node ? "" : ` · ${isPart(edge) ? "only" : "as part of"} ${edge[own].label}`);
    const isWhole = !node.partial && !isByName;
    return [
      html("h3", { class: role }, `${title} (${total(list)}${isWhole ? "" : " on this page"})`),
      list.length ? inBatches(list, (edge) => edgeRow(edge, label(edge), actions)) : html("p", { class: "soft" }, isWhole ? "Nothing." : "None is listed, but there may be some."),
    ];
  };
  return [
    backLink(actions),
    html("h2", {}, fullName(node)),
    html("p", { class: "soft" }, isOutside(node) ? SORTS[node.kind] : `${node.kind} · ${node.at}`),
    node.partial && notice("partial", "These lists are partial: the page holds only its connections with the workloads in focus."),
    isByName && notice("partial", "Listed are the workloads whose rules name it. Others may reach it by a wider rule, or for want of any."),
    html("p", { class: "labels" }, node.labels.map((label) => html("code", {}, label))),
    node.open.length && notice("open", `No policy isolates its ${node.open.join(" or ")}.`),
    node.exposed.map((through) => notice("exposed", `Exposed through ${through}.`)),
    node.notes.map((note) => notice("", note)),
    html("p", {}, html("button", { class: "link", click: () => actions.filter(node.id) }, "Show only its connections")),
    section("in", "Reached from", "incoming", ["to", "from"]),
    node.kind !== "name" && section("out", "Can reach", "outgoing", ["from", "to"]),
  ];
}

function reasonBlock(index) {
  const { text, excerpt } = data.reasons[index];
  const source = data.excerpts[excerpt];
  const line = ([number, content]) =>
    html("span", { "data-line": number ?? "", class: number === source.peer ? "peer" : "", style: `--indent: ${content.search(/\S|$/)}ch` }, `${content}\n`);
  return [
    html("p", { class: "reason" }, text),
    source && html("figure", {}, html("figcaption", {}, `${source.file}:${source.line}`), html("pre", {}, source.lines.map(line))),
  ];
}

function edgePanel(edge, actions) {
  const end = (node) => html("button", { class: "link", click: () => actions.choose(node) }, fullName(node));
  const side = (role, title, reasons) => reasons.length && [html("h3", { class: role }, title), reasons.map(reasonBlock)];
  const named = (ports) => (ports === "all" ? "all ports" : ports);
  return [
    backLink(actions),
    html("h2", {}, end(edge.from), " → ", end(edge.to)),
    edge.ports && notice("allowed", `Allowed on ${named(edge.ports)}`),
    edge.unknown && notice("unknown", `Cannot tell on ${named(edge.unknown)}`),
    edge.notes.map((note) => notice("", note)),
    side("out", `Egress from ${fullName(edge.from)}`, edge.egress),
    side("in", `Ingress to ${fullName(edge.to)}`, edge.ingress),
  ];
}

// What holds for the whole page stays in sight, whatever is chosen.
function banner() {
  const { listed, all } = data.workloads;
  const warning = (note) => notice("unknown", note);
  const [first, ...others] = data.notes;
  return [
    listed < all && notice("partial", `This page is partial: it holds the connections of ${listed} of ${counted(all, "workload")}.`),
    others.length || first?.length > 200
      ? html("details", { class: "notice unknown" }, html("summary", {}, data.summary), html("ul", {}, data.notes.map((note) => html("li", {}, note))))
      : first && warning(first),
  ];
}
