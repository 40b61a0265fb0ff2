// The page's state, and the list of places.

const UNDO_STEPS = 50;
// In the order of `Room` in room.py.
const ROOMS = [
  {colour: "wall", text: "in a wall", refused: true},
  {colour: "unknown", text: "in unknown space", refused: true},
  {colour: "close", text: "too close to a wall for the robot to fit", refused: true},
  {colour: "tight", text: "tight: it may not fit, or have no room to turn"},
  {colour: "turns", text: "the robot has room to turn"},
];
const room = fromRuns(data.room),
  roomPicture = pictureOf(
    room,
    ROOMS.map(each => [each.colour, 1]),
  );
const MASK_PALETTE = Array.from({length: KEEP_OUT + 1}, (_, value) => [
  "zone",
  value === KEEP_OUT ? 0.65 : value && 0.1 + 0.003 * value,
]);

let state = {...firstMission(), mask: fromRuns(data.mask), maskName: data.maskName};
let places = [],
  charger = null,
  drawn = {};
const saved = {...state},
  earlier = [];

function verdictOf(point) {
  const cell = cellAt(toGrid(point)),
    verdict = ROOMS[room[cell]] ?? {text: "off the map", refused: true};
  const distance = verdict.refused
    ? Infinity
    : zoneDistance(state.mask, point, data.turningDistance);
  if (distance === 0) return {text: "in a keep-out zone", refused: true};
  if (distance < data.leastDistance)
    return {text: "too close to a keep-out zone to fit", refused: true};
  return distance < data.turningDistance ? ROOMS[3] : verdict;
}

function describePoint(point) {
  const [x, y] = point.map(each => rounded(each, 2).toFixed(2));
  byId("pointer").textContent = `x ${x}, y ${y} m · ${verdictOf(point).text}`;
}

function change(changes) {
  if (Object.entries(changes).every(([key, value]) => state[key] === value)) return;
  earlier.push(state);
  earlier.splice(0, earlier.length - UNDO_STEPS);
  state = {...state, ...changes};
  show();
}

function undo() {
  if (sketch.corners.length) sketch.corners.pop();
  else state = earlier.pop() ?? state;
  show();
}

function setPlace(index, values) {
  if (index >= data.maxPlaces) return say(`The page takes ${data.maxPlaces} places.`, true);
  change({mission: withPlace(state.mission, index, values)});
}

function spareName() {
  let number = places.length + 1;
  while (places.some(place => place.name === `place ${number}`)) number++;
  return `place ${number}`;
}

/** On a wide screen, let the user type it at once. On a phone that would hide the map. */
function editName(index) {
  const input = byId("places").children[index]?.querySelector("[name=name]");
  if (!input || matchMedia("(max-width: 760px)").matches) return;
  input.focus();
  input.select();
}

function newRow(index) {
  const row = byId("row").content.firstElementChild.cloneNode(true);
  row.querySelector("b").textContent = index + 1;
  row.onchange = ({target: {name, value, valueAsNumber: number, validity}}) => {
    if (name === "name") setPlace(index, {name: value.trim() || null});
    else if (name === "yaw" && !value && !validity.badInput) setPlace(index, {yaw: null});
    else if (!(Math.abs(number) < 1e9)) show();
    else if (name !== "yaw") setPlace(index, {[name]: rounded(number, 4)});
    else
      setPlace(index, {
        yaw: rounded(((number - 360 * Math.round(number / 360 - 1e-9)) * Math.PI) / 180, 4),
      });
  };
  row.onclick = ({target: {name}}) => {
    if (!["up", "down", "remove"].includes(name)) return;
    const items = [...state.mission.items],
      moved = items.splice(index, 1);
    if (name !== "remove") items.splice(index + (name === "up" ? -1 : 1), 0, ...moved);
    change({mission: {...state.mission, items}});
  };
  return row;
}

/** Rows are filled in, as making them anew would take the focus from one being edited. */
function show() {
  const list = byId("places");
  if (drawn.mask !== state.mask)
    drawn = {mask: state.mask, picture: pictureOf(state.mask, MASK_PALETTE)};
  [places, charger] = [state.mission.items.map(placeOf), chargerOf(state.mission)];
  while (list.children.length > places.length) list.lastChild.remove();
  places.forEach((place, index) => {
    const row = list.children[index] ?? list.appendChild(newRow(index));
    const part = selector => row.querySelector(selector),
      verdict = verdictOf([place.x, place.y]);
    const shown = {
      ...place,
      yaw: place.yaw === null ? "" : rounded((place.yaw * 180) / Math.PI, 1),
    };
    for (const key of EDITED) part(`[name=${key}]`).value = shown[key];
    part("[name=up]").disabled = index === 0;
    part("[name=down]").disabled = index === places.length - 1;
    part(".verdict").textContent = verdict.text;
    part(".verdict").classList.toggle("refused", (place.refused = Boolean(verdict.refused)));
    part(".others").textContent = place.others.join(" · ");
  });
  byId("text").textContent = missionText(state.mission);
  draw();
}

function draw() {
  drawMap([roomPicture, drawn.picture]);
  const shown = [...places],
    corners = sketch.corners.map(toScreen),
    zone = colour("zone");
  if (sketch.place) shown[sketch.index] = sketch.place;
  if (charger) drawPlace({...charger, name: "charger"}, "+", colour("ink"));
  shown.forEach((place, i) => drawPlace(place, i + 1, colour(place.refused ? "refused" : "place")));
  drawLine(corners, zone, 2, `${zone}30`);
  for (const corner of corners) drawDisc(corner, 4, zone);
  byId("undo").disabled = !earlier.length && !corners.length;
}

function showAll() {
  showWhole(cell => ROOMS[room[cell]].colour !== "unknown" || !hasFloor);
  draw();
}

const hasFloor = room.some(value => ROOMS[value].colour !== "unknown");
byId("whole").onclick = showAll;
byId("undo").onclick = undo;
byId("add").onclick = () => {
  setPlace(places.length, {name: spareName(), ...position(view.centre)});
  editName(places.length - 1);
};
document.onkeydown = event => {
  if (event.key === "Escape") dropSketch();
  const isTyping = event.target.matches("li input");
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && !isTyping) undo();
};
showWhole(() => true);
show();
new ResizeObserver(() => (view.isWhole ? showAll() : draw())).observe(canvas);
