// A mission is kept as the text of its file, and an edit replaces only the value that it changes.
// So comments, and keys that the page knows nothing of, are saved as they came.
// A mission is {head, items, tail, indent}: each item is one place's lines with the comments above.

/** The page cannot use a file. The message says what to do. */
class Refusal extends Error {}

const NEW_MISSION = "frame_id: map\nlaps: 1  # 0 is for ever\nwaypoints:\n";
const EDITED = ["name", "x", "y", "yaw"];
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'`;
const KEY = String.raw`(?<key>[\p{L}_][\p{L}\p{N}_ ()-]*?) *:(?: +|(?=\n))`;
const FLOW_TOKEN = String.raw`${QUOTED}|[^\s,[\]{}#](?: *[^\s,[\]{}#]|#)*`;
const FLOW_GAP = String.raw`(?:\s|#.*)*`;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function otherForm() {
  return new Refusal(
    "it is not a mission in the page's own form. To convert it, make the page " +
      "with ksnav map MAP --mission FILE.",
  );
}

function matchAt(pattern, text, at) {
  const sticky = new RegExp(pattern, "uy");
  sticky.lastIndex = at;
  return sticky.exec(text);
}

function parseMission(source) {
  const text = source.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  const lists = [...text.matchAll(/^(?:waypoints|places): *(?:#.*)?\n/gm)];
  if (lists.length !== 1) throw otherForm();
  let at = lists[0].index + lists[0][0].length,
    item;
  const head = text.slice(0, at),
    items = [],
    remarks = String.raw`(?: *(?:#.*)?\n)*`;
  const indent = matchAt(`${remarks}( *)- `, text, at)?.[1] ?? "  ";
  const pattern = String.raw`${remarks}${indent}- .*\n(?:${remarks}${indent} +[^\s#].*\n)*`;
  for (; (item = matchAt(pattern, text, at)); at += item[0].length) items.push(item[0]);
  if (!matchAt(String.raw`${remarks}(?:$|[^\s#-]|---)`, text, at)) throw otherForm();
  if (items.length > data.maxPlaces) throw new Refusal(`it has over ${data.maxPlaces} places.`);
  items.forEach(placeOf);
  return {head, items, tail: text.slice(at), indent};
}

const missionText = ({head, items, tail}) => head + items.join("") + tail;

/** The keys of the mapping that starts at `at`, with where each key and value lies in `text`. */
function fieldsAt(text, at) {
  const isFlow = text[at] === "{",
    fields = [];
  const indent = " ".repeat(at - text.lastIndexOf("\n", at - 1) - 1);
  const blockValue = String.raw`${QUOTED}|(?:[^\s#](?: *[^\s#]|#)*)?`;
  const nestedLines = String.raw`.*(?:(?:\n *(?:#.*)?)*\n${indent}(?: +[^\s#]|- ).*)+`;
  const next = isFlow
    ? `${FLOW_GAP},${FLOW_GAP}`
    : String.raw` *(?:#.*)?\n(?: *(?:#.*)?\n)*${indent}`;
  if (isFlow) at += matchAt(`.${FLOW_GAP}`, text, at)[0].length;
  for (let key; (key = matchAt(KEY, text, at));) {
    const start = at + key[0].length;
    const end = isFlow
      ? flowValueEnd(text, start)
      : start + (matchAt(nestedLines, text, start) ?? matchAt(blockValue, text, start))[0].length;
    fields.push({key: key.groups.key, at, start, end, value: text.slice(start, end)});
    const gap = matchAt(next, text, end);
    at = end + (gap?.[0].length ?? 0);
    if (!gap) break;
  }
  if (!matchAt(`${FLOW_GAP}${isFlow ? String.raw`\}${FLOW_GAP}` : ""}$`, text, at))
    throw otherForm();
  return {fields, isFlow, separator: isFlow ? ", " : `\n${indent}`};
}

function flowValueEnd(text, at) {
  if (!"[{".includes(text[at])) return at + (matchAt(FLOW_TOKEN, text, at)?.[0].length ?? 0);
  for (let depth = 0, token; (token = matchAt(`${QUOTED}|\\s#.*|[^]`, text, at));) {
    at += token[0].length;
    depth += {"[": 1, "{": 1, "]": -1, "}": -1}[token[0]] ?? 0;
    if (depth === 0) return at;
  }
  throw otherForm();
}

const fieldsOf = item =>
  fieldsAt(item, /^ *- +/m.exec(item).index + /^ *- +/m.exec(item)[0].length);

/** A place's name, x, y and yaw, which is null if it has none, and its other keys as text. */
function placeOf(item) {
  const place = {name: "", x: null, y: null, yaw: null, others: []};
  for (const {key, value} of fieldsOf(item).fields) {
    const words = key
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u);
    if (key === "name") place.name = textOf(value);
    else if (EDITED.includes(key)) place[key] = numberOf(value);
    // A key such as yaw_deg or label says what the page would then say a second time.
    else if (
      !/^(note|comment|remark|task|frame)/.test(key) &&
      [...words, words.join("")].some(word => data.poseWords.includes(word))
    )
      throw otherForm();
    else place.others.push(`${key}: ${value.trim()}`);
  }
  if (place.x === null || place.y === null) throw otherForm();
  return place;
}

/** The mission's charger, if it has one in a form that can be drawn. */
function chargerOf({head, tail}) {
  const found = /^charger: *(?:#.*)?\n?( *)(.*\n(?: +.*\n)*)/m.exec(head + tail);
  try {
    return found && placeOf(`${found[1].slice(2)}- ${found[2]}`);
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

const isNull = value => /^(|~|null)$/i.test(value);

function numberOf(value) {
  if (isNull(value)) return null;
  if (!NUMBER.test(textOf(value)) || !isFinite(textOf(value))) throw otherForm();
  return Number(textOf(value));
}

function textOf(value) {
  if (/^[&*!|>[{]|\n/.test(value)) throw otherForm();
  if (value[0] === "'") return value.slice(1, -1).replaceAll("''", "'");
  try {
    return value[0] === '"' ? JSON.parse(value) : isNull(value) ? "" : value;
  } catch {
    throw otherForm(); // an escape that only YAML has
  }
}

/** A name or a number as YAML. A name is quoted unless it can only be read as that text. */
function asYaml(value) {
  if (typeof value === "number") return String(value);
  const name = value.replace(/[\p{Cc}\p{Cs}\s\ufffe\uffff]+/gu, " ").trim();
  const plain =
    /^\p{L}[\p{L}\p{N} _-]*$/u.test(name) && !/^(null|true|false|yes|no|on|off)$/i.test(name);
  return plain ? name : JSON.stringify(name);
}

/** The item with one value changed, added, or removed if it is null. */
function withValue(item, key, value) {
  const {fields, isFlow, separator} = fieldsOf(item),
    index = fields.findIndex(f => f.key === key);
  const splice = (from, to, text) => item.slice(0, from) + text + item.slice(to);
  const field = fields[index];
  if (field && value !== null) {
    const before = item[field.start - 1] === ":" ? " " : "",
      after = item[field.end] === "#" ? " " : "";
    return splice(field.start, field.end, before + asYaml(value) + after);
  }
  if (field && index === 0) return splice(field.at, fields[1].at, "");
  if (field && isFlow) return splice(fields[index - 1].end, field.end, "");
  if (field) return splice(item.lastIndexOf("\n", field.at), item.indexOf("\n", field.end), "");
  if (value === null) return item;
  const entry = `${key}: ${asYaml(value)}`,
    y = fields.find(each => each.key === "y");
  if (key === "name") return splice(fields[0].at, fields[0].at, entry + separator);
  const end = isFlow ? y.end : item.indexOf("\n", y.end);
  return splice(end, end, separator + entry);
}

/** The mission with these values at one place. An index past the last adds a place. */
function withPlace(mission, index, values) {
  const items = [...mission.items];
  items[index] ??= `${mission.indent}- {x: 0, y: 0}\n`;
  for (const [key, value] of Object.entries(values))
    items[index] = withValue(items[index], key, value);
  return {...mission, items};
}
