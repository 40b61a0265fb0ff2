// The map's cells, and the keep-out mask on them: a value from 0 to 100 for each, bottom row first.
// An edit returns a new mask, so that the old one can be kept for Undo.

const KEEP_OUT = 100;
const {rows, columns, resolution} = data,
  [originX, originY, originYaw] = data.origin;

function fromRuns(runs) {
  const cells = new Uint8Array(rows * columns);
  for (let i = 0, at = 0; i < runs.length; at += runs[i + 1], i += 2)
    cells.fill(runs[i], at, at + runs[i + 1]);
  return cells;
}

function turned([x, y], angle) {
  return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
}

/** From metres in the map frame to a column and a row, with their fractions, and back. */
const toGrid = ([x, y]) => turned([x - originX, y - originY], -originYaw).map(m => m / resolution);
const fromGrid = cell =>
  turned(cell, originYaw).map((n, axis) => n * resolution + data.origin[axis]);

/** The index of the cell at a column and a row; −1 off the map. */
function cellAt([column, row]) {
  const inside = column >= 0 && column < columns && row >= 0 && row < rows;
  return inside ? Math.floor(row) * columns + Math.floor(column) : -1;
}

/** The mask with `value` on every cell that a polygon covers or that its outline crosses. */
function withPolygon(mask, points, value) {
  const cells = mask.slice(),
    corners = points.map(toGrid);
  const edges = corners.map((corner, i) => [corner, corners[(i + 1) % corners.length]]);
  const fill = (row, from, to) => {
    const [first, last] = [Math.max(Math.floor(from), 0), Math.min(Math.floor(to), columns - 1)];
    if (first <= last) cells.fill(value, row * columns + first, row * columns + last + 1);
  };
  for (let row = 0; row < rows; row++) {
    const crossings = [];
    for (const [[x0, y0], [x1, y1]] of edges) {
      const [low, high] = [Math.max(Math.min(y0, y1), row), Math.min(Math.max(y0, y1), row + 1)];
      if (low > high) continue;
      const xAt = y => x0 + ((y - y0) / (y1 - y0)) * (x1 - x0);
      const ends = y0 === y1 ? [x0, x1] : [xAt(low), xAt(high)];
      fill(row, Math.min(...ends), Math.max(...ends));
      if (y0 > row + 0.5 !== y1 > row + 0.5) crossings.push(xAt(row + 0.5));
    }
    crossings.sort((a, b) => a - b);
    for (let i = 0; i < crossings.length; i += 2) fill(row, crossings[i], crossings[i + 1]);
  }
  return cells;
}

/** The mask without the zone under a point, and whatever touches that zone. */
function withoutZone(mask, point) {
  const first = cellAt(toGrid(point));
  if (!mask[first]) return mask;
  const cells = mask.slice(),
    waiting = [first];
  while (waiting.length) {
    const cell = waiting.pop(),
      column = cell % columns,
      row = Math.floor(cell / columns);
    for (const i of [-1, 0, 1])
      for (const j of [-1, 0, 1]) {
        const next = cellAt([column + i, row + j]);
        if (cells[next]) {
          cells[next] = 0;
          waiting.push(next);
        }
      }
  }
  return cells;
}

/** Metres from a point to the nearest forbidden cell, or Infinity if that is beyond `reach`. */
function zoneDistance(mask, point, reach) {
  const [x, y] = toGrid(point),
    span = Math.ceil(reach / resolution) + 1;
  let least = Infinity;
  for (let i = -span; i <= span; i++)
    for (let j = -span; j <= span; j++) {
      const [column, row] = [Math.floor(x) + i, Math.floor(y) + j];
      if (mask[cellAt([column, row])] === KEEP_OUT) {
        const gaps = [column + 0.5 - x, row + 0.5 - y].map(gap => Math.max(Math.abs(gap) - 0.5, 0));
        least = Math.min(least, Math.hypot(...gaps) * resolution);
      }
    }
  return least;
}

// In this mode white is 0 and black is 100, and the greys between keep their values.
const MASK_SETTINGS = `mode: scale
resolution: ${resolution}
origin: [${data.origin.join(", ")}]
negate: 0
occupied_thresh: 1.0
free_thresh: 0.0
`;

/** An image has its top row first, and a grid its bottom row. */
function flipped(cells) {
  const result = new Uint8Array(cells.length);
  for (let row = 0; row < rows; row++) {
    result.set(cells.subarray(row * columns, (row + 1) * columns), (rows - 1 - row) * columns);
  }
  return result;
}

/** The mask's two files, by name.
 *
 * The image is named after its content. A browser renames a second download of one name, and the
 * YAML file would then describe the old image.
 */
function maskFiles(mask, name) {
  const greys = flipped(mask).map(value => Math.round(255 - 2.55 * value));
  const header = `P5\n${columns} ${rows}\n255\n`;
  const hash = greys.reduce((sum, grey) => Math.imul(sum ^ grey, 16777619), columns) >>> 0;
  const image = `${name}_${hash.toString(16)}.pgm`;
  return {
    [`${name}.yaml`]: [`image: ${JSON.stringify(image)}\n${MASK_SETTINGS}`],
    [image]: [header, greys],
  };
}

function otherMask() {
  return new Refusal(
    "it is not a mask that was saved for this map. To open any other, make the " +
      "page with ksnav map MAP --keepout FILE.",
  );
}

/** The name of the image that a mask's YAML file describes. */
function maskImageName(text) {
  const lines = each =>
    each
      .split("\n")
      .map(line => line.replace(/(^|\s)#.*/, "").trim())
      .filter(Boolean);
  const settings = lines(text.replace(/^image:.*/m, ""));
  if (String(settings.sort()) !== String(lines(MASK_SETTINGS).sort())) throw otherMask();
  return textOf(lines(/^image:(.*)/m.exec(text)[1])[0] ?? "")
    .split("/")
    .pop();
}

function readMask(bytes) {
  const size = rows * columns,
    header = new TextDecoder().decode(bytes.subarray(0, -size));
  if (header.replace(/#.*/g, "").trim().split(/\s+/).join() !== `P5,${columns},${rows},255`)
    throw otherMask();
  return flipped(bytes.subarray(-size)).map(grey => Math.round((255 - grey) / 2.55));
}
