// What a click or a drag on the map does with each tool.

const DRAG = 5; // px that the pointer must move before a click becomes a drag
const HINTS = {
  place:
    "Click to add a place, or drag to give it a heading. Drag a place or its arrow to change it.",
  zone: "Drag a rectangle, or click each corner and then the last one again. Esc starts over.",
  erase: "Click a keep-out zone to remove it, or drag a rectangle to clear only that.",
  pan: "Drag to move the map. With any tool, the right button does that too, and the wheel zooms.",
};
// What is being drawn and is no part of the state yet: a zone's corners, or one place's new values.
let sketch = {corners: []};
let drag = null;

const tool = () => document.querySelector("[name=tool]:checked").value;
const rounded = (number, digits) => +number.toFixed(digits) + 0;
const isNear = (a, b, px) => Math.hypot(a[0] - b[0], a[1] - b[1]) <= px;
const rectangle = ([x0, y0], [x1, y1]) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];
const position = ([x, y]) => ({x: rounded(x, 2), y: rounded(y, 2)});
const heading = (from, to) => rounded(Math.atan2(to[1] - from[1], to[0] - from[0]), 3);

// Each takes the point that was pressed, and gives what a move, a click and the end of a drag do.
const GESTURES = {
  place(start) {
    const pixel = toScreen(start);
    const body = places.findLastIndex(({x, y}) => isNear(toScreen([x, y]), pixel, MARKER + 3));
    const tip = places.findLastIndex(
      p => p.yaw !== null && isNear(besidePlace(p, ARROW - 4), pixel, MARKER),
    );
    const index = [body, tip, places.length].find(each => each >= 0),
      place = places[index];
    const values = point => {
      if (!place) return {name: spareName(), ...position(start), yaw: heading(start, point)};
      if (body < 0) return {yaw: heading([place.x, place.y], point)};
      return position([place.x + point[0] - start[0], place.y + point[1] - start[1]]);
    };
    const finish = changes => {
      if (changes) setPlace(index, changes);
      editName(index);
    };
    return {
      move: point => {
        sketch = {corners: [], index, place: {...place, ...values(point)}};
      },
      click: () => finish(place ? null : {name: spareName(), ...position(start)}),
      release: point => finish(values(point)),
    };
  },
  zone: start => ({
    ...rectangleGesture(start, KEEP_OUT),
    click(corners) {
      const isAgain = corner => corner && isNear(toScreen(corner), toScreen(start), MARKER);
      if (!isAgain(corners[0]) && !isAgain(corners.at(-1))) sketch.corners = [...corners, start];
      else if (corners.length > 1) change({mask: withPolygon(state.mask, corners, KEEP_OUT)});
    },
  }),
  erase: start => ({
    ...rectangleGesture(start, 0),
    click: () => change({mask: withoutZone(state.mask, start)}),
  }),
  pan: start => ({move: (_, pixel) => moveView(start, pixel), keepsSketch: true}),
};

function rectangleGesture(start, value) {
  return {
    move: point => {
      sketch = {corners: rectangle(start, point)};
    },
    release: point => change({mask: withPolygon(state.mask, rectangle(start, point), value)}),
  };
}

function pixelOf(event) {
  const {left, top} = canvas.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function dropSketch() {
  [sketch, drag] = [{corners: []}, null];
  draw();
}

canvas.onpointerdown = event => {
  if (!event.isPrimary) return dropSketch();
  document.activeElement.blur(); // a touch would not, and a name that was typed would be lost
  canvas.setPointerCapture(event.pointerId);
  const pixel = pixelOf(event);
  drag = {pixel, moved: false, ...GESTURES[event.button ? "pan" : tool()](fromScreen(pixel))};
  describePoint(fromScreen(pixel));
};

canvas.onpointermove = event => {
  const pixel = pixelOf(event);
  describePoint(fromScreen(pixel));
  if (drag && (drag.moved ||= !isNear(pixel, drag.pixel, DRAG))) {
    drag.move(fromScreen(pixel), pixel);
    draw();
  }
};

canvas.onpointerup = event => {
  if (!drag) return;
  const gesture = drag,
    {corners} = sketch;
  drag = null;
  if (!gesture.keepsSketch) sketch = {corners: []};
  if (gesture.moved) gesture.release?.(fromScreen(pixelOf(event)));
  else gesture.click?.(corners);
  draw();
};

function zoom(factor, pixel = toScreen(view.centre)) {
  moveView(fromScreen(pixel), pixel, view.scale * factor);
  draw();
}

canvas.onpointercancel = dropSketch;
canvas.oncontextmenu = event => event.preventDefault();
canvas.onwheel = event => {
  event.preventDefault();
  zoom(2 ** (-event.deltaY / (event.deltaMode ? 12 : 400)), pixelOf(event));
};
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);
for (const input of document.getElementsByName("tool"))
  input.onchange = () => {
    byId("hint").textContent = HINTS[tool()];
    if (tool() === "place" || tool() === "erase") dropSketch();
  };
byId("hint").textContent = HINTS[tool()];
