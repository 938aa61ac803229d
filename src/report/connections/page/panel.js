// The side panel: every connection shown, one node's, or the rules behind one.

const ROWS_AT_ONCE = 200;

function rows(list, label, actions, start = 0) {
  const row = (edge) =>
    html(
      "button",
      { class: "row", click: () => actions.choose(edge), pointerenter: () => actions.light(edge), pointerleave: () => actions.light(null) },
      html("span", {}, label(edge)),
      html("span", { class: edge.unknown ? "ports unknown" : "ports" }, portsText(edge)),
    );
  const end = start + ROWS_AT_ONCE;
  const more = (event) => event.target.replaceWith(rows(list, label, actions, end));
  const rest = end < list.length && html("button", { class: "row link", click: more }, `${list.length - end} more`);
  return html("div", {}, list.slice(start, end).map(row), rest);
}

const notice = (kind, text) => html("p", { class: `notice ${kind}` }, text);
const backLink = (actions) => html("button", { class: "link back", click: () => actions.choose(null) }, "← All connections");

function overviewPanel(graph, actions) {
  const members = graph.nodes.filter((node) => !isAddress(node));
  const spaces = new Set(members.map((node) => node.namespace)).size;
  const label = ({ from, to }) => `${from.name} → ${from.namespace === to.namespace ? to.name : fullName(to)}`;
  const sections = [...groupBy(graph.edges, (edge) => edge.from.namespace)];
  return [
    html("h2", {}, counted(graph.edges.length, "connection")),
    html("p", { class: "soft" }, `${counted(members.length, "workload")} in ${counted(spaces, "namespace")}. `),
    html("p", { class: "soft" }, "Click a connection for its rules, a workload for its connections, or a namespace to see it alone."),
    data.notes.map((note) => notice("unknown", note)),
    sections.map(([namespace, list]) => [html("h3", {}, `From ${namespace ?? "outside"}`), rows(list, label, actions)]),
  ];
}

function nodePanel(node, actions) {
  const section = (role, title, list, end) => [
    html("h3", { class: role }, `${title} (${list.length})`),
    list.length ? rows(list, (edge) => fullName(edge[end]), actions) : html("p", { class: "soft" }, "Nothing."),
  ];
  return [
    backLink(actions),
    html("h2", {}, fullName(node)),
    html("p", { class: "soft" }, isAddress(node) ? "Addresses outside the cluster" : `${node.kind} · ${node.at}`),
    html("p", { class: "labels" }, node.labels.map((label) => html("code", {}, label))),
    node.open.length && notice("open", `No policy isolates its ${node.open.join(" or ")}.`),
    node.exposed.map((through) => notice("exposed", `Exposed through ${through}.`)),
    node.notes.map((note) => notice("", note)),
    html("p", {}, html("button", { class: "link", click: () => actions.filter(node.id) }, "Show only its connections")),
    section("in", "Reached from", node.incoming, "from"),
    section("out", "Can reach", node.outgoing, "to"),
  ];
}

function reasonBlock(index) {
  const { text, excerpt } = data.reasons[index];
  const source = data.excerpts[excerpt];
  const line = (content, offset) =>
    html("span", { "data-line": source.line + offset, style: `--indent: ${content.search(/\S|$/)}ch` }, `${content}\n`);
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
    side("out", `Egress from ${edge.from.name}`, edge.egress),
    side("in", `Ingress to ${edge.to.name}`, edge.ingress),
  ];
}
