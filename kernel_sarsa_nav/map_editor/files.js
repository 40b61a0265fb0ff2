// Saving and opening. The browser's own downloads and file chooser do the work.

// A mask's two files may be chosen one after the other.
const images = new Map();
let wantedMask = null;

function say(text, refused = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("refused", refused);
}

function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, {type: "application/octet-stream"}));
  Object.assign(document.createElement("a"), {href, download: name}).click();
}

byId("save-mission").onclick = () => {
  if (!places.length) return say("A mission needs a place. Click on the map to add one.", true);
  download(state.missionName, [missionText(state.mission)]);
  saved.mission = state.mission;
  const refused = places.flatMap((place, i) =>
    verdictOf([place.x, place.y]).refused ? [i + 1] : [],
  );
  const warning = refused.length ? ` The robot does not fit at place ${refused.join(", ")}.` : "";
  say(`Your browser downloads ${state.missionName}.${warning}`, refused.length > 0);
};

byId("save-mask").onclick = () => {
  if (sketch.corners.length)
    return say("A zone is unfinished. Click its last corner again first.", true);
  const files = maskFiles(state.mask, state.maskName);
  for (const [name, parts] of Object.entries(files)) download(name, parts);
  saved.mask = state.mask;
  say(`Your browser downloads ${Object.keys(files).join(" and ")}. Keep the two in one folder.`);
};

/** The changes to the state that one file makes. */
function opened(name, bytes) {
  if (/\.(pgm|png|bmp|jpe?g)$/i.test(name)) {
    images.set(name, bytes);
    return {};
  }
  let text;
  try {
    text = new TextDecoder("utf-8", {fatal: true}).decode(bytes);
  } catch {
    throw new Refusal("it is not UTF-8 text; save it as UTF-8.");
  }
  if (!/^image:/m.test(text)) return {mission: parseMission(text), missionName: name};
  wantedMask = {image: maskImageName(text), maskName: name.replace(/\.\w+$/, "")};
  return {};
}

/** Open a mission, a mask's two files, or all three. If one is refused, nothing changes. */
async function openFiles(files) {
  const changes = {};
  let name;
  try {
    for (const file of files) {
      name = file.name;
      Object.assign(changes, opened(name, new Uint8Array(await file.arrayBuffer())));
    }
    if (images.has(wantedMask?.image)) {
      name = wantedMask.image;
      Object.assign(changes, {mask: readMask(images.get(name)), maskName: wantedMask.maskName});
      wantedMask = null;
      images.clear();
    }
  } catch (error) {
    wantedMask = null;
    return say(`Cannot open ${name}: ${error.message}`, true);
  }
  change(changes);
  Object.assign(saved, changes);
  if (wantedMask) say(`Now open that mask's image, ${wantedMask.image}.`);
  else if (images.size && !changes.mission) say("Now open the YAML file of that image.");
  else say(`Opened ${files.map(file => file.name).join(", ")}. Undo brings back what was there.`);
}

byId("open").onclick = () => byId("files").click();
byId("files").onchange = async ({target}) => {
  if (target.files.length) await openFiles([...target.files]);
  target.value = ""; // so that the same file can be chosen again
};
document.ondragover = event => event.preventDefault();
document.ondrop = event => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  openFiles([...event.dataTransfer.files]);
};
window.onbeforeunload = event => {
  if (state.mission !== saved.mission || state.mask !== saved.mask) event.preventDefault();
};

/** The mission that the page was made with. */
function firstMission() {
  if (!data.mission) return {mission: parseMission(NEW_MISSION), missionName: "mission.yaml"};
  const {name, text, converted} = data.mission;
  try {
    return {mission: parseMission(text), missionName: name};
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(`${name} was converted to the page's own form, without its comments and remarks.`);
    return {
      mission: parseMission(converted),
      missionName: name.replace(/(\.\w+)?$/, "_converted.yaml"),
    };
  }
}
