// The state, which the address keeps so that a view can be shared and Back leads to the last, and the controls that change it.

// Past this many connections, the page is drawn once typing pauses.
const QUICK_TO_DRAW = 400;
const PAUSE_MS = 180;

const state = {};
let graph, pendingFilter;
let isTyping = false;

const actions = {
  choose: (chosen) => go({ chosen }),
  filter: (filter) => go({ filter, mark: "", chosen: null }),
  light: (item) => drawing.light(item ?? state.chosen),
  point(item, event) {
    if (event?.pointerType === "touch") return;
    // Lighting a line draws it anew, which would take it from under the pointer.
    if (state.view === "matrix" || (!state.chosen && !(item && isEdge(item)))) actions.light(item);
    const tip = byId("tip");
    tip.hidden = !item;
    if (!item) return;
    const [x, y] = pointOf(event);
    tip.textContent = describe(item);
    tip.style.left = "0";
    tip.style.left = `${Math.min(x + 12, picture.clientWidth - tip.offsetWidth - 6)}px`;
    tip.style.top = `${y + 16}px`;
  },
};

// A step that Back undoes. All that is typed in a row is one step.
function go(change, isTyped = false) {
  show(change);
  const { filter, mark, view, chosen } = state;
  const ends = !chosen ? {} : isEdge(chosen) ? { from: chosen.from.id, to: chosen.to.id } : { from: chosen.id };
  const entries = Object.entries({ filter, mark, view: view === "map" ? "" : view, ...ends });
  const query = `${new URLSearchParams(entries.filter(([, value]) => value))}`;
  if (query !== location.hash.slice(1)) history[isTyped && isTyping ? "replaceState" : "pushState"](null, "", `#${query}`);
  isTyping = isTyped;
}

function show(change) {
  clearTimeout(pendingFilter);
  const panel = byId("panel");
  const hadFocus = panel.contains(document.activeElement);
  const needsDrawing = ["filter", "mark", "view"].some((key) => key in change && change[key] !== state[key]);
  const { chosen, filter } = Object.assign(state, change);
  if (byId("filter").value !== filter) byId("filter").value = filter;
  if (needsDrawing) draw();
  drawing.light(chosen);
  picture.classList.toggle("pinned", Boolean(chosen));
  panel.replaceChildren(html("div", {}, !chosen ? overviewPanel(graph, actions) : (isEdge(chosen) ? edgePanel : nodePanel)(chosen, actions)));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
  byId("status").textContent = panel.querySelector("h2").textContent;
  byId("tip").hidden = true;
}

function draw() {
  graph = narrow(state.filter, state.mark);
  const drawView = state.view === "matrix" ? drawMatrix : drawMap;
  drawing = graph.nodes.length ? drawView(graph, picture.clientWidth / (picture.clientHeight || 1), actions) : { element: "", width: 1, height: 1, light() {} };
  canvas.replaceChildren(drawing.element);
  canvas.querySelector(STOPS)?.setAttribute("tabindex", 0);
  byId("empty").hidden = graph.nodes.length > 0;
  document.body.dataset.view = state.view;
  for (const button of byId("views").children) button.setAttribute("aria-pressed", button.dataset.view === state.view);
  for (const button of byId("marks").children) button.setAttribute("aria-pressed", button.className === state.mark);
  fitToRead();
}

function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const from = nodes.find((node) => node.id === query.get("from"));
  isTyping = false;
  show({
    filter: query.get("filter") ?? "",
    mark: Object.keys(MARKS).find((mark) => mark === query.get("mark")) ?? "",
    view: query.get("view") === "matrix" ? "matrix" : "map",
    chosen: from?.outgoing.find((edge) => edge.to.id === query.get("to")) ?? from ?? null,
  });
}

// The map is one stop for Tab. The arrows move within it, and Enter or Space chooses.
const STOPS = "[role=button][tabindex]";
picture.addEventListener("keydown", (event) => {
  const stops = [...canvas.querySelectorAll(STOPS)];
  const at = stops.indexOf(event.target);
  const next = stops[{ ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: stops.length - 1 }[event.key]];
  if (at < 0 || event.altKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    dragged = 0;
    event.target.dispatchEvent(new MouseEvent("click"));
    byId("panel").focus();
  } else if (next) {
    event.preventDefault();
    for (const stop of canvas.querySelectorAll('[tabindex="0"]')) stop.setAttribute("tabindex", -1);
    next.setAttribute("tabindex", 0);
    next.focus({ preventScroll: true });
    reveal(next);
  }
});
picture.addEventListener("click", (event) => event.target.matches("#picture, .group rect") && actions.choose(null));
for (const button of byId("views").children) button.addEventListener("click", () => go({ view: button.dataset.view }));
for (const [mark, { label, nodes }] of Object.entries(MARKS)) {
  const toggle = () => go({ mark: state.mark === mark ? "" : mark, chosen: null });
  if (nodes.size) byId("marks").append(html("button", { class: mark, click: toggle }, `${nodes.size} ${label}`));
}
byId("filter").addEventListener("input", () => {
  const apply = () => go({ filter: byId("filter").value, chosen: null }, true);
  clearTimeout(pendingFilter);
  if (edges.length + nodes.length > QUICK_TO_DRAW) pendingFilter = setTimeout(apply, PAUSE_MS);
  else apply();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") go(state.chosen ? { chosen: null } : { filter: "", mark: "" });
  if (event.key === "/" && event.target !== byId("filter")) {
    event.preventDefault();
    byId("filter").focus();
  }
});
addEventListener("popstate", readAddress);

byId("scope").textContent = data.scope === "." ? "" : `in ${data.scope}`;
fill(byId("banner"), {}, banner());
readAddress();
