// Unpacks the data of playback.py. This, scene.js and player.js are joined into one script.
"use strict";

const TRACK_LIFE = 2; // s for which a track is carried on from its last row, at most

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
    obstacles: packed.obstacles.map(({ outline, track, person }) => (
      { outline: rows(unpack(outline), 2), track: rows(unpack(track), 3), person })),
    tracks: { ...packed.tracks, rows: rows(unpack(packed.tracks.rows), 5) }, // time, x, y, vx, vy
    scans: Array.from(unpack(packed.scans.times), (at, n) => (
      { time: at, points: points.subarray(2 * (ends[n - 1] ?? 0), 2 * ends[n]) })),
  };
}

/** The index of the last item at or before a moment, or -1. An item is a row, or has a time. */
function indexAt(items, moment) {
  let [before, after] = [-1, items.length];
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if ((items[middle].time ?? items[middle][0]) <= moment + 2e-3) before = middle;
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

/** The x, y, vx, vy of each person that the robot tracked at a moment. */
function tracksAt({ rows: all, period }, moment) {
  const last = indexAt(all, moment);
  const age = last < 0 ? Infinity : moment - all[last][0];
  if (age > Math.min(1.1 * period, TRACK_LIFE)) return [];
  const logged = all.slice(indexAt(all, all[last][0] - 0.01) + 1, last + 1);
  return logged.map(([, x, y, vx, vy]) => [x + vx * age, y + vy * age, vx, vy]);
}

