// Moves and scales the picture, by mouse, touch and buttons.

const camera = { x: 0, y: 0, scale: 1 };
const [canvas, overlay] = [svg("g", {}), svg("g", {})];
picture.append(canvas, overlay);
let drawing;

function move(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  canvas.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  overlay.replaceChildren(drawing.overlay?.(camera) ?? "");
}

// Shows the whole picture or, where that would be smaller than `least`, its top left corner.
function fit(least = 0.005) {
  const margin = drawing.margin ?? 0;
  const [width, height] = [picture.clientWidth - margin, picture.clientHeight - margin - 36];
  const scale = Math.max(least, Math.min(1.35, (width - 36) / drawing.width, (height - 32) / drawing.height));
  const centred = (room, size) => margin + (margin ? 0 : Math.max(8, (room - size * scale) / 2));
  move(centred(width, drawing.width), centred(height, drawing.height), scale);
}

// On a phone, a map that fits cannot be read.
const fitToRead = () => fit(drawing.leastScale ?? (isNarrow() ? 0.92 : undefined));

function zoom(wanted, x, y) {
  const factor = Math.max(0.005, Math.min(4, camera.scale * wanted)) / camera.scale;
  move(x - (x - camera.x) * factor, y - (y - camera.y) * factor, camera.scale * factor);
}

function reveal(element) {
  const [box, stage] = [element, picture].map((it) => it.getBoundingClientRect());
  const shift = (start, end, low, high) => (start < low ? low - start + 20 : end > high ? high - end - 20 : 0);
  move(camera.x + shift(box.left, box.right, stage.left, stage.right), camera.y + shift(box.top, box.bottom, stage.top, stage.bottom), camera.scale);
}

const pointers = new Map();
let dragged = 0;

function pointOf(event) {
  const stage = picture.getBoundingClientRect();
  return [event.clientX - stage.left, event.clientY - stage.top];
}

// The middle of the fingers, and how far apart they are.
function grip() {
  const [a, b = a] = pointers.values();
  return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
}

picture.addEventListener("pointerdown", (event) => {
  if (event.isPrimary) {
    pointers.clear();
    dragged = 0;
  }
  if (event.button === 0) pointers.set(event.pointerId, pointOf(event));
});
addEventListener("pointermove", (event) => {
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, pointOf(event));
  const after = grip();
  dragged += Math.abs(after.x - before.x) + Math.abs(after.y - before.y) + Math.abs(after.spread - before.spread);
  move(camera.x + after.x - before.x, camera.y + after.y - before.y, camera.scale);
  if (before.spread && after.spread) zoom(after.spread / before.spread, after.x, after.y);
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pointers.delete(event.pointerId));
picture.addEventListener("click", (event) => dragged > 6 && event.stopImmediatePropagation(), { capture: true });
picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 500), ...pointOf(event));
});
for (const button of byId("zoom").children) {
  const factor = Number(button.dataset.zoom);
  button.addEventListener("click", () => (factor ? zoom(factor, picture.clientWidth / 2, picture.clientHeight / 2) : fit()));
}

// A phone changes the height whenever its keyboard or its address bar comes and goes.
let lastWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== lastWidth) fitToRead();
  else move(camera.x, camera.y, camera.scale);
  lastWidth = innerWidth;
});
