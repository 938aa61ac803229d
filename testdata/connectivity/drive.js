// Uses the connections page through what is on the screen.

const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => !element.closest(".copies"));
const texts = (selector) => all(selector).map((element) => element.textContent);
const box = (name) => all(".node").find((element) => element.textContent === name);

function clickPoint(clientX, clientY) {
  document.elementFromPoint(clientX, clientY).dispatchEvent(new MouseEvent("click", { bubbles: true, clientX, clientY }));
}

function clickAt(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  clickPoint(x + width / 2, y + height / 2);
}

// Clicks the middle of the line that starts at one box and ends at another.
function clickLine(from, to) {
  const along = (path, share) => {
    const { x, y } = path.getPointAtLength(path.getTotalLength() * share);
    return new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
  };
  const touches = ({ x, y }, name) => {
    const { left, right, top, bottom } = box(name).getBoundingClientRect();
    return x > left - 12 && x < right + 12 && y > top && y < bottom;
  };
  const { x, y } = along(all(".stroke").find((path) => touches(along(path, 0), from) && touches(along(path, 1), to)), 0.5);
  clickPoint(x, y);
}

function clickCell(row, column) {
  const { x, y, width } = document.querySelector(".sheet").getBoundingClientRect();
  const cell = width / graph.nodes.length;
  clickPoint(x + (column + 0.5) * cell, y + (row + 0.5) * cell);
}

function type(text) {
  const input = document.getElementById("filter");
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

// How many pairs of boxes cover each other.
function overlaps() {
  const boxes = all(".node rect").map((element) => element.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes.flatMap((a, index) => boxes.slice(0, index).filter((b) => meet(a, b))).length;
}

// In pixels on the screen.
const smallestText = () => Math.min(...all(".node text").map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a));

function report(steps) {
  const output = Object.assign(document.createElement("xmp"), { id: "report" });
  try {
    output.textContent = JSON.stringify(steps());
  } catch (error) {
    output.textContent = JSON.stringify(error.stack);
  }
  document.body.append(output);
}
