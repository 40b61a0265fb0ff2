// Plays back the data of playback.py. Text from files reaches the page only as text.
// A link such as report.html#run=2&t=61.5 opens a run at a moment.
"use strict";

const MARGIN = 1.5; // m shown round a whole run
const FOLLOW_SPAN = 9; // m shown round the robot while the view follows it
const TRAIL = 60; // s of the driven path that are drawn boldly
const SCAN_LIFE = 3; // usual periods, after which a scan is no longer drawn

const element = (id) => document.getElementById(id);
const palette = getComputedStyle(document.documentElement);
const colourOf = (kind) => palette.getPropertyValue(`--${kind}`);
const { map, runs } = JSON.parse(element("playback").textContent);
const picture = new Image();
const pen = element("scene").getContext("2d");
let run; // the one that is shown, unpacked
let time = 0; // s
let animation = 0; // the frame that is awaited; 0 while paused
let view; // its centre in m, its size in pixels, and pixels to the metre

// ---- Data

function unpack(text, Type = Float32Array) {
  return new Type(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

function rows(numbers, width) {
  const row = (_, n) => Array.from(numbers.slice(n * width, (n + 1) * width));
  return Array.from({ length: numbers.length / width }, row);
}

function unpackRun(packed) {
  const states = rows(unpack(packed.states), 5); // time, x, y, yaw, v
  const routes = packed.routes.map((each) => ({ ...each, points: rows(unpack(each.points), 2) }));
  const trail = states.map((state) => state.slice(1, 3));
  const shown = [trail, packed.places.map((place) => place.at), ...routes.map((r) => r.points)];
  const bound = (pick) =>
    [0, 1].map((axis) => shown.flat().reduce((best, point) => pick(best, point[axis]), 0));
  const [ends, points] = [unpack(packed.scans.ends, Int32Array), unpack(packed.scans.points, Int16Array)];
  return {
    ...packed, states, routes, trail,
    duration: states[states.length - 1][0],
    low: bound(Math.min),
    high: bound(Math.max),
    footprint: rows(packed.footprint, 2),
    obstacles: packed.obstacles.map(({ outline, track }) => (
      { outline: rows(unpack(outline), 2), track: rows(unpack(track), 3) })),
    scans: Array.from(unpack(packed.scans.times), (at, n) => (
      { time: at, points: points.subarray(2 * (ends[n - 1] ?? 0), 2 * ends[n]) })),
  };
}

/** The index of the last item at or before a moment, or -1. An item is a row, or has a time. */
function indexAt(items, moment) {
  let [before, after] = [-1, items.length];
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if ((items[middle].time ?? items[middle][0]) <= moment + 1e-3) before = middle;
    else after = middle;
  }
  return before;
}

/** The row of a track at a moment, between its two nearest. */
function rowAt(track, moment) {
  const index = Math.max(indexAt(track, moment), 0);
  const [from, to = from] = track.slice(index, index + 2);
  const share = to[0] > from[0] ? Math.max(moment - from[0], 0) / (to[0] - from[0]) : 0;
  return from.map((value, column) => value + share * (to[column] - value));
}

function clock(seconds) {
  const text = new Date(Math.round(10 * seconds) * 100).toISOString();
  const hours = Math.floor(seconds / 3600);
  return (hours ? `${hours}:` : "") + text.slice(14, 21);
}

// ---- Drawing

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

function drawObstacles() {
  pen.fillStyle = colourOf("obstacle");
  for (const { outline, track } of run.obstacles) {
    if (time < track[0][0] - 1e-3 || time > track[track.length - 1][0] + 1e-3) continue;
    inFrame(rowAt(track, time).slice(1), () => { trace(outline); pen.fill(); });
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
  caption(`${metres} m`, [16 + length / 2, bottom - 6], colourOf("visit"));
  pen.fillRect(16, bottom, length, 2);
}

function drawMarks() {
  const [width, height] = fitCanvas(element("marks"));
  const marks = element("marks").getContext("2d");
  for (const kind of ["route", "visit", "stop"]) {
    marks.fillStyle = colourOf(kind);
    for (const event of run.events.filter((each) => each.kind === kind)) {
      marks.fillRect((event.time / run.duration) * (width - 2), 0, 2, height);
    }
  }
}

// ---- The page

function show(moment) {
  time = Math.min(Math.max(moment, 0), run.duration);
  const [, x, y, yaw, speed] = rowAt(run.states, time);
  const past = run.events.slice(0, indexAt(run.events, time) + 1);
  const stops = past.filter((event) => event.kind === "stop");
  const stop = stops.filter((event) => time <= event.until).pop();

  view = chooseView([x, y]);
  if (picture.width) drawMap();
  drawObstacles();
  drawPaths([x, y]);
  drawScan();
  for (const each of stops) dot(rowAt(run.states, each.time).slice(1), colourOf("stop"), 3.5);
  for (const place of run.places) dot(place.at, colourOf("visit"), 4);
  drawRobot([x, y, yaw], stop ? colourOf("stop") : run.colour);
  for (const { name, at } of run.places) {
    const [column, row] = toPixels(at);
    caption(name, [column, row - 10], colourOf("visit"));
  }
  drawScaleBar();

  const place = `x ${(x + run.origin[0]).toFixed(2)}, y ${(y + run.origin[1]).toFixed(2)} m`;
  const facts = [`${clock(time)} of ${clock(run.duration)}`, place, `${speed.toFixed(2)} m/s`];
  element("now").textContent = [...facts, ...(stop ? [stop.text] : [])].join(" · ");
  element("time").value = time;
  markEvent(element("events").children[past.length - 1]);
}

function markEvent(item) {
  const list = element("events");
  const marked = list.querySelector("[aria-current]");
  if (marked === item) return;
  marked?.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "true");
  list.scrollTop = (item?.offsetTop ?? 0) - list.clientHeight / 2;
}

function listEvent(event) {
  const [item, button] = [document.createElement("li"), document.createElement("button")];
  Object.assign(button, { className: event.kind, onclick: () => show(event.time) });
  button.textContent = `${clock(Math.max(event.time, 0))}\u2002${event.text}`;
  item.append(button);
  element("events").append(item);
}

function chooseRun(index, moment = 0) {
  run = unpackRun(runs[index]);
  element("run").selectedIndex = index;
  element("time").max = run.duration;
  element("events").replaceChildren();
  run.events.forEach(listEvent);
  drawMarks();
  show(moment);
}

function pause() {
  cancelAnimationFrame(animation);
  animation = 0;
  element("play").textContent = "Play";
}

function play(before = performance.now()) {
  if (time >= run.duration) time = 0;
  element("play").textContent = "Pause";
  animation = requestAnimationFrame(() => {
    const now = performance.now();
    const passed = Math.min((now - before) / 1000, 0.5); // a hidden tab gets no frames
    show(time + passed * element("speed").value);
    if (time < run.duration) play(now);
    else pause();
  });
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  chooseRun(runs[link.get("run") - 1] ? link.get("run") - 1 : 0, Number(link.get("t")) || 0);
}

element("player").hidden = false;
for (const { title } of runs) element("run").add(new Option(title));
element("run").onchange = () => chooseRun(element("run").selectedIndex);
element("play").onclick = () => (animation ? pause() : play());
element("time").oninput = () => show(element("time").valueAsNumber);
element("follow").onchange = picture.onload = () => show(time);
window.onresize = () => { drawMarks(); show(time); };
window.onhashchange = followLink;
if (map) picture.src = map.picture;
followLink();
