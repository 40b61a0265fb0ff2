// The playback's controls. Text from files reaches the page only as text.
// A link such as report.html#run=2&t=61.5 opens a run at a moment.

const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1 }; // s
const SLIDER_STEPS = { ...KEY_STEPS, ArrowDown: -1, ArrowUp: 1 };

let animation = 0; // the frame that is awaited; 0 while paused
let held = false; // a finger or the mouse is on the slider

function clock(seconds) {
  const text = new Date(Math.round(10 * seconds) * 100).toISOString();
  const hours = Math.floor(seconds / 3600);
  return (hours ? `${hours}:` : "") + text.slice(14, 21);
}

function show(moment) {
  time = Math.min(Math.max(moment, 0), run.duration);
  const [, x, y, yaw, speed] = rowAt(run.states, time);
  const past = run.events.slice(0, indexAt(run.events, time) + 1);
  const stop = past.filter((event) => time <= event.until).pop();
  drawScene([x, y, yaw], past, stop);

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

/** The key names only what the run has. */
function fillKey() {
  const has = Object.fromEntries(run.events.map((event) => [event.kind, true]));
  for (const each of run.obstacles) has[each.person ? "person" : "obstacle"] = true;
  Object.assign(has, { route: run.routes.length, laser: run.scans.length });
  Object.assign(has, { place: run.places.length, track: run.tracks.rows.length });
  for (const entry of element("key").children) entry.hidden = !has[entry.className];
}

function chooseRun(index, moment = 0) {
  run = unpackRun(runs[index]);
  element("run").selectedIndex = index;
  element("time").max = run.duration;
  element("events").replaceChildren();
  run.events.forEach(listEvent);
  fillKey();
  drawMarks();
  show(moment);
}

function pause() {
  cancelAnimationFrame(animation);
  animation = 0;
  element("play").textContent = "Play";
}

function play(before = performance.now()) {
  if (time >= run.duration && !held) time = 0;
  element("play").textContent = "Pause";
  animation = requestAnimationFrame(() => {
    const now = performance.now();
    const passed = Math.min((now - before) / 1000, 0.5); // a hidden tab gets no frames
    if (!held) show(time + passed * element("speed").value);
    if (held || time < run.duration) play(now);
    else pause();
  });
}

function stepByKey(event) {
  const step = (event.target === element("time") ? SLIDER_STEPS : KEY_STEPS)[event.key];
  const taken = event.altKey || event.ctrlKey || event.metaKey || event.target.tagName === "SELECT";
  if (!step || taken) return;
  event.preventDefault();
  show(time + step);
}

/** Puts the moment in the address, so that Back and a reload return to it. */
function remember() {
  history.replaceState(null, "", `#run=${element("run").selectedIndex + 1}&t=${time.toFixed(3)}`);
}

function followLink() {
  pause();
  const link = new URLSearchParams(location.hash.slice(1));
  chooseRun(runs[link.get("run") - 1] ? link.get("run") - 1 : 0, Number(link.get("t")) || 0);
}

element("player").hidden = false;
for (const { title } of runs) element("run").add(new Option(title));
element("run").onchange = () => chooseRun(element("run").selectedIndex);
element("play").onclick = () => (animation ? pause() : play());
element("time").oninput = () => show(element("time").valueAsNumber);
element("follow").onchange = picture.onload = () => show(time);
element("time").onpointerdown = () => { held = true; };
window.onpointerup = window.onpointercancel = window.onblur = () => { held = false; };
window.onkeydown = stepByKey;
window.onkeyup = (event) => { if (event.key in SLIDER_STEPS && !event.altKey) remember(); };
element("player").onchange = element("player").onclick = remember;
window.onclick = (event) => {
  if (!event.target.closest("a")) return;
  remember();
  setTimeout(() => element("player").scrollIntoView()); // once Back knows where the page was
};
window.onresize = () => { drawMarks(); show(time); };
window.onhashchange = followLink;
if (map) picture.src = map.picture;
followLink();
