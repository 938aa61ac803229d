// The state, which the address keeps so that a view can be shared, and the controls that change it.

const byId = (id) => document.getElementById(id);
const state = {};
const camera = { x: 0, y: 0, scale: 1 };
const canvas = svg("g", {});
let graph, drawing;

const actions = {
  choose: (chosen) => update({ chosen }),
  filter: (filter) => update({ filter, mark: "", chosen: null }),
  light: (item) => drawing.light(item ?? state.chosen),
  point(item, event) {
    // Lighting a line draws it anew, which would take it from under the pointer.
    if (state.view === "matrix" || (!state.chosen && !(item && isEdge(item)))) actions.light(item);
    const tip = byId("tip");
    tip.hidden = !item;
    if (!item) return;
    const stage = picture.getBoundingClientRect();
    tip.textContent = describe(item);
    tip.style.left = "0";
    tip.style.left = `${Math.min(event.clientX - stage.left + 12, stage.width - tip.offsetWidth - 6)}px`;
    tip.style.top = `${event.clientY - stage.top + 16}px`;
  },
};

function update(change) {
  const needsDrawing = ["filter", "mark", "view"].some((key) => key in change && change[key] !== state[key]);
  Object.assign(state, change);
  const { filter, mark, view, chosen } = state;
  if (needsDrawing) draw();
  drawing.light(chosen);
  picture.classList.toggle("pinned", Boolean(chosen));
  const content = !chosen ? overviewPanel(graph, actions) : (isEdge(chosen) ? edgePanel : nodePanel)(chosen, actions);
  byId("panel").replaceChildren(html("div", {}, content));
  byId("panel").scrollTop = 0;
  byId("tip").hidden = true;
  const ends = !chosen ? {} : isEdge(chosen) ? { from: chosen.from.id, to: chosen.to.id } : { from: chosen.id };
  const entries = Object.entries({ filter, mark, view: view === "map" ? "" : view, ...ends });
  history.replaceState(null, "", `#${new URLSearchParams(entries.filter(([, value]) => value))}`);
}

function draw() {
  graph = narrow(state.filter, state.mark);
  drawing = (state.view === "matrix" ? drawMatrix : drawMap)(graph, picture.clientWidth / (picture.clientHeight || 1), actions);
  canvas.replaceChildren(graph.nodes.length ? drawing.element : "");
  byId("empty").hidden = graph.nodes.length > 0;
  byId("filter").value = state.filter;
  document.body.dataset.view = state.view;
  for (const button of byId("views").children) button.ariaPressed = button.dataset.view === state.view;
  for (const button of byId("marks").children) button.ariaPressed = button.className === state.mark;
  fit();
}

function move(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  canvas.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
}

function fit() {
  const [width, height] = [picture.clientWidth, picture.clientHeight - 36];
  if (!graph.nodes.length) return;
  const scale = Math.max(0.005, Math.min(1.35, (width - 36) / drawing.width, (height - 32) / drawing.height));
  move((width - drawing.width * scale) / 2, (height - drawing.height * scale) / 2, scale);
}

function zoom(wanted, x, y) {
  const factor = Math.max(0.005, Math.min(4, camera.scale * wanted)) / camera.scale;
  move(x - (x - camera.x) * factor, y - (y - camera.y) * factor, camera.scale * factor);
}

function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const from = nodes.find((node) => node.id === query.get("from"));
  update({
    filter: query.get("filter") ?? "",
    mark: Object.keys(MARKS).find((mark) => mark === query.get("mark")) ?? "",
    view: query.get("view") === "matrix" ? "matrix" : "map",
    chosen: from?.outgoing.find((edge) => edge.to.id === query.get("to")) ?? from ?? null,
  });
}

let dragged = 0;
picture.addEventListener("pointerdown", () => (dragged = 0));
picture.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  move(camera.x + event.movementX, camera.y + event.movementY, camera.scale);
});
const onClick = (event) => {
  if (dragged > 4) event.stopPropagation();
  else if (event.target.matches("#picture, .group rect")) actions.choose(null);
};
picture.addEventListener("click", onClick, { capture: true });
picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  const stage = picture.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY / 500), event.clientX - stage.left, event.clientY - stage.top);
});
for (const button of byId("zoom").children) {
  const factor = Number(button.dataset.zoom);
  button.addEventListener("click", () => (factor ? zoom(factor, picture.clientWidth / 2, picture.clientHeight / 2) : fit()));
}
for (const button of byId("views").children) button.addEventListener("click", () => update({ view: button.dataset.view }));
for (const [mark, { label, test }] of Object.entries(MARKS)) {
  const count = workloads.filter(test).length;
  const toggle = () => update({ mark: state.mark === mark ? "" : mark, chosen: null });
  if (count) byId("marks").append(html("button", { class: mark, click: toggle }, `${count} ${label}`));
}
byId("filter").addEventListener("input", (event) => update({ filter: event.target.value, chosen: null }));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") update(state.chosen ? { chosen: null } : { filter: "", mark: "" });
  if (event.key === "/" && event.target !== byId("filter")) {
    event.preventDefault();
    byId("filter").focus();
  }
});
addEventListener("resize", fit);
addEventListener("hashchange", readAddress);

byId("scope").textContent = data.scope === "." ? "" : `in ${data.scope}`;
picture.append(canvas);
readAddress();
