// Draws the run that is shown, at the time that is shown.

const MARGIN = 1.5; // m shown round a whole run
const FOLLOW_SPAN = 9; // m shown round the robot while the view follows it
const TRAIL = 60; // s of the driven path that are drawn boldly
const SCAN_LIFE = 3; // usual periods, after which a scan is no longer drawn
const PREDICTION = 3; // s for which a track is drawn ahead, at its present velocity
const PERSON_RADIUS = 0.2; // m
const SIGNS = { place: "◇", made: "✔\ufe0e", unmade: "✖\ufe0e", contact: "▲" }; // as in the key

const element = (id) => document.getElementById(id);
const palette = getComputedStyle(document.documentElement);
const colourOf = (kind) => palette.getPropertyValue(`--${kind}`);
const { map, runs } = JSON.parse(element("playback").textContent);
const picture = new Image();
const pen = element("scene").getContext("2d");
let run; // the one that is shown, unpacked
let time = 0; // s
let view; // its centre in m, its size in pixels, and pixels to the metre

function fitCanvas(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio; // which also clears it
  canvas.height = canvas.clientHeight * devicePixelRatio;
  canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
  return [canvas.clientWidth, canvas.clientHeight];
}

function chooseView(robot) {
  const size = fitCanvas(element("scene"));
  if (element("follow").checked) return { size, centre: robot, scale: Math.min(...size) / FOLLOW_SPAN };
  const scales = size.map((pixels, axis) => pixels / (run.high[axis] - run.low[axis] + 2 * MARGIN));
  const centre = run.low.map((low, axis) => (low + run.high[axis]) / 2);
  return { size, centre, scale: Math.min(...scales) };
}

function toPixels([x, y]) {
  const { size, centre, scale } = view;
  return [size[0] / 2 + (x - centre[0]) * scale, size[1] / 2 - (y - centre[1]) * scale];
}

/** Calls `draw` with the pen in metres, in the frame of a pose. */
function inFrame([x, y, yaw = 0], draw) {
  pen.save();
  pen.translate(...toPixels([x, y]));
  pen.scale(view.scale, -view.scale);
  pen.rotate(yaw);
  draw();
  pen.restore();
}

function trace(points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
}

function line(points, colour, width, opacity = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  pen.lineJoin = pen.lineCap = "round";
  trace(points.map(toPixels));
  pen.stroke();
  pen.globalAlpha = 1;
}

function dot(point, colour, radius) {
  Object.assign(pen, { fillStyle: colour, strokeStyle: "white", lineWidth: 2 });
  pen.beginPath();
  pen.arc(...toPixels(point), radius, 0, 2 * Math.PI);
  pen.stroke();
  pen.fill();
}

/** Text centred on a pixel, moved and squeezed to stay within the picture. */
function caption(text, [x, y], colour) {
  const room = view.size[0] - 12;
  Object.assign(pen, { font: "13px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
  Object.assign(pen, { fillStyle: colour, strokeStyle: "white", lineWidth: 4 });
  if (x < 0 || x > view.size[0]) return;
  const half = Math.min(pen.measureText(text).width, room) / 2 + 6;
  const place = [Math.min(Math.max(x, half), view.size[0] - half), y, room];
  pen.strokeText(text, ...place);
  pen.fillText(text, ...place);
}

function drawMap() {
  const [x, y, yaw] = map.corner;
  pen.imageSmoothingEnabled = view.scale * map.pixel * devicePixelRatio < 1;
  inFrame([x - run.origin[0], y - run.origin[1], yaw], () =>
    pen.drawImage(picture, 0, 0, picture.width * map.pixel, picture.height * map.pixel));
}

function sign(kind, point) {
  const [column, row] = toPixels(point);
  Object.assign(pen, { font: "17px system-ui, sans-serif", textAlign: "center", lineWidth: 4 });
  Object.assign(pen, { fillStyle: colourOf(kind), strokeStyle: "white" });
  pen.strokeText(SIGNS[kind], column, row + 6);
  pen.fillText(SIGNS[kind], column, row + 6);
}

function drawObstacles() {
  for (const { outline, track, person } of run.obstacles) {
    if (time < track[0][0] - 1e-3 || time > track[track.length - 1][0] + 1e-3) continue;
    const at = rowAt(track, time).slice(1);
    if (person) {
      const radius = Math.max(Math.hypot(...outline[0]) * view.scale, 4);
      dot(at, colourOf("person"), radius);
      dot(at, colourOf("person"), radius / 2); // the head, within its white rim
    } else {
      pen.fillStyle = colourOf("obstacle");
      inFrame(at, () => { trace(outline); pen.fill(); });
    }
  }
}

function drawTracks() {
  const colour = colourOf("track");
  for (const [x, y, vx, vy] of tracksAt(run.tracks, time)) {
    const ahead = [x + vx * PREDICTION, y + vy * PREDICTION];
    pen.setLineDash([4, 6]);
    line([[x, y], ahead], colour, 2);
    pen.setLineDash([]);
    pen.beginPath();
    pen.arc(...toPixels([x, y]), Math.max(PERSON_RADIUS * view.scale, 4) + 4, 0, 2 * Math.PI);
    pen.stroke();
    dot(ahead, colour, 3);
  }
}

function drawPaths(robot) {
  const route = run.routes[indexAt(run.routes, time)];
  if (route?.points.length) {
    line(route.points, colourOf("route"), 5, 0.6);
    dot(route.points[route.points.length - 1], colourOf("route"), 5);
  }
  const [recent, now] = [time - TRAIL, time].map((moment) => indexAt(run.states, moment) + 1);
  line(run.trail.slice(0, recent + 1), run.colour, 1, 0.35);
  line([...run.trail.slice(recent, now), robot], run.colour, 1.5);
}

function drawScan() {
  const scan = run.scans[indexAt(run.scans, time)];
  if (!scan || time - scan.time > (SCAN_LIFE * run.duration) / run.scans.length) return;
  const side = 2.5 / view.scale;
  pen.fillStyle = colourOf("laser");
  inFrame(rowAt(run.states, scan.time).slice(1), () => {
    for (const [x, y] of rows(scan.points, 2)) pen.fillRect(x / 100 - side / 2, y / 100 - side / 2, side, side);
  });
}

function drawRobot(pose, colour) {
  inFrame(pose, () => {
    Object.assign(pen, { fillStyle: `${colour.trim()}55`, strokeStyle: colour, lineWidth: 2 / view.scale });
    trace(run.footprint);
    pen.closePath();
    pen.fill();
    pen.moveTo(0, 0);
    pen.lineTo(Math.max(...run.footprint.map(([x]) => x)), 0); // its nose
    pen.stroke();
  });
}

function drawScaleBar() {
  const metres = 10 ** Math.floor(Math.log10(view.size[0] / 3 / view.scale));
  const [length, bottom] = [metres * view.scale, view.size[1] - 10];
  caption(`${metres} m`, [16 + length / 2, bottom - 6], colourOf("place"));
  pen.fillRect(16, bottom, length, 2);
}

function drawMarks() {
  const [width, height] = fitCanvas(element("marks"));
  const marks = element("marks").getContext("2d");
  // What went wrong is taller, and on top.
  const heights = { route: 0.4, stop: 0.4, made: 0.7, unmade: 1, contact: 1 };
  for (const [kind, share] of Object.entries(heights)) {
    marks.fillStyle = colourOf(kind);
    for (const event of run.events.filter((each) => each.kind === kind)) {
      marks.fillRect((event.time / run.duration) * (width - 2), height, 2, -share * height);
    }
  }
}

/** `past` is the events so far, and `halted` whether one of them still holds the robot. */
function drawScene([x, y, yaw], past, halted) {
  const where = (event) => rowAt(run.states, event.time).slice(1);
  const visits = new Map(past.map((event) => [event.place, event.kind])); // the latest of each place
  view = chooseView([x, y]);
  if (picture.width) drawMap();
  drawObstacles();
  drawPaths([x, y]);
  drawScan();
  drawTracks();
  for (const event of past) if (event.kind === "stop") dot(where(event), colourOf("stop"), 3.5);
  drawRobot([x, y, yaw], halted ? colourOf("stop") : run.colour);
  for (const event of past) if (event.kind === "contact") sign("contact", where(event));
  for (const { name, at } of run.places) {
    const [kind, [column, row]] = [visits.get(name) ?? "place", toPixels(at)];
    sign(kind, at);
    caption(name, [column, row - 12], colourOf(kind));
  }
  drawScaleBar();
}

