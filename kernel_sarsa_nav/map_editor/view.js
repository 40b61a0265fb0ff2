// Draws the map with x to the right and y up, whatever the yaw of its origin.

const canvas = byId("map"),
  pen = canvas.getContext("2d");
const colour = name =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const MARKER = 10,
  ARROW = 34; // px: a place's radius, and the length of its heading
const AXIS_LABEL_SPACING = 70; // px, at least
const ZOOM_RANGE = [0.2, 2000]; // px a metre
const view = {centre: [0, 0], scale: 1, isWhole: true};

function toScreen([x, y]) {
  return [
    canvas.clientWidth / 2 + (x - view.centre[0]) * view.scale,
    canvas.clientHeight / 2 - (y - view.centre[1]) * view.scale,
  ];
}

function fromScreen([left, top]) {
  return [
    view.centre[0] + (left - canvas.clientWidth / 2) / view.scale,
    view.centre[1] - (top - canvas.clientHeight / 2) / view.scale,
  ];
}

/** Show all the cells for which `isKnown` holds. A saved map has wide borders of unknown space. */
function showWhole(isKnown) {
  const low = [Infinity, Infinity],
    high = [-Infinity, -Infinity];
  for (let row = 0; row < rows; row++) {
    let first = 0,
      last = columns - 1;
    while (first < last && !isKnown(row * columns + first)) first++;
    while (last > first && !isKnown(row * columns + last)) last--;
    if (!isKnown(row * columns + first)) continue;
    for (const point of [
      [first, row],
      [last + 1, row + 1],
    ].map(fromGrid))
      for (const axis of [0, 1]) {
        low[axis] = Math.min(low[axis], point[axis]);
        high[axis] = Math.max(high[axis], point[axis]);
      }
  }
  const scales = [canvas.clientWidth, canvas.clientHeight].map(
    (px, axis) => px / (high[axis] - low[axis]),
  );
  const centre = low.map((each, axis) => (each + high[axis]) / 2);
  Object.assign(view, {centre, scale: 0.88 * Math.min(...scales), isWhole: true});
}

/** Put a point of the map under a pixel, at a scale. */
function moveView(point, pixel, scale = view.scale) {
  view.scale = Math.min(Math.max(scale, ZOOM_RANGE[0]), ZOOM_RANGE[1]);
  const there = fromScreen(pixel);
  Object.assign(view, {
    centre: view.centre.map((each, i) => each + point[i] - there[i]),
    isWhole: false,
  });
}

/** A pixel for each cell. `palette` has a colour's name and an opacity for each value. */
function pictureOf(cells, palette) {
  const picture = Object.assign(document.createElement("canvas"), {width: columns, height: rows});
  const bytes = palette.flatMap(([name, opacity]) => [
    ...colour(name)
      .match(/\w\w/g)
      .map(hex => parseInt(hex, 16)),
    255 * opacity,
  ]);
  const table = new Uint32Array(Uint8Array.from(bytes).buffer),
    image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < cells.length; i++) pixels[i] = table[cells[i]];
  picture.getContext("2d").putImageData(image, 0, 0);
  return picture;
}

function drawMap(pictures) {
  const ratio = devicePixelRatio,
    cell = resolution * view.scale;
  [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
  pen.scale(ratio, ratio);
  pen.fillStyle = colour("unknown");
  pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  pen.save();
  pen.translate(...toScreen([originX, originY]));
  pen.scale(cell, -cell);
  pen.rotate(originYaw);
  pen.imageSmoothingEnabled = cell < 1;
  pen.imageSmoothingQuality = "high";
  for (const picture of pictures) pen.drawImage(picture, 0, 0);
  pen.restore();
  drawAxes();
}

function drawAxes() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [low, high] = [fromScreen([0, height]), fromScreen([width, 0])];
  const least = (AXIS_LABEL_SPACING + 4 * Math.log10(Math.abs(high[0]) + 1)) / view.scale;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map(each => each * power).find(each => each >= least);
  for (const axis of [0, 1])
    for (let n = Math.ceil(low[axis] / step); n * step < high[axis]; n++) {
      const at = toScreen([n * step, n * step])[axis],
        text = `${"xy"[axis]} ${+(n * step).toFixed(2)}`;
      drawLine(
        axis
          ? [
              [0, at],
              [width, at],
            ]
          : [
              [at, 0],
              [at, height],
            ],
        n ? "#0002" : "#0007",
        1,
      );
      if (!axis) drawText(text, [at + 3, height - 9], "12px");
      else if (at < height - 20) drawText(text, [3, at - 8], "12px");
    }
}

/** Through pixels. With a `fill` it is closed. */
function drawLine(pixels, style, width, fill) {
  pen.beginPath();
  for (const pixel of pixels) pen.lineTo(...pixel);
  Object.assign(pen, {strokeStyle: style, lineWidth: width, fillStyle: fill, lineJoin: "round"});
  if (fill) {
    pen.closePath();
    pen.fill("evenodd");
  }
  pen.stroke();
}

function drawText(text, pixel, size, textAlign = "left") {
  Object.assign(pen, {
    font: `${size} system-ui, sans-serif`,
    textAlign,
    textBaseline: "middle",
    strokeStyle: "#fffd",
    lineWidth: 3,
    lineJoin: "round",
    fillStyle: colour("ink"),
  });
  pen.strokeText(text, ...pixel);
  pen.fillText(text, ...pixel);
}

function drawDisc(pixel, radius, style) {
  pen.beginPath();
  pen.arc(...pixel, radius, 0, 2 * Math.PI);
  pen.fillStyle = style;
  pen.fill();
}

/** The pixel that lies `ahead` px along a place's heading, and `left` px beside it. */
function besidePlace({x, y, yaw}, ahead, left = 0) {
  const [right, up] = turned([ahead, left], yaw ?? 0),
    [column, row] = toScreen([x, y]);
  return [column + right, row - up];
}

/** With a heading, the robot's outline and an arrow. Without, the circle that it turns in. */
function drawPlace(place, number, style) {
  const pixel = toScreen([place.x, place.y]);
  if (place.yaw === null) {
    const radius = Math.max(...data.footprint.map(corner => Math.hypot(...corner)));
    drawDisc(pixel, radius * view.scale, `${style}30`);
  } else {
    const outline = data.footprint.map(([x, y]) =>
      besidePlace(place, x * view.scale, y * view.scale),
    );
    drawLine(outline, style, 1, `${style}30`);
    drawLine([pixel, besidePlace(place, ARROW)], style, 2);
    drawLine(
      [
        [ARROW, 0],
        [ARROW - 8, 4],
        [ARROW - 8, -4],
      ].map(at => besidePlace(place, ...at)),
      style,
      2,
      style,
    );
  }
  drawDisc(pixel, MARKER, style);
  Object.assign(pen, {
    font: "bold 12px system-ui, sans-serif",
    textAlign: "center",
    fillStyle: "white",
  });
  pen.fillText(number, ...pixel);
  const name = [...place.name],
    side = Math.sin(place.yaw ?? 0) < -0.3 ? -1 : 1;
  const label = name.length > 24 ? `${name.slice(0, 23).join("")}…` : place.name;
  drawText(label, [pixel[0], pixel[1] + side * 2 * MARKER], "13px", "center");
}
