#!/usr/bin/env node
// `motionsync trace` through the package: messages and frames in, drawn players out, in virtual time.

import { RemotePlayers } from '../dist/index.js';
import { forEachLine, readArguments, toNumber } from './lines.mjs';

const USAGE = `Usage: motionsync-trace [--preset responsive|balanced|smooth] [--delay MS] [FILE]

Each line of FILE, or of standard input, is {"at": MS} with one more key: "message": {...}, "frame": true,
"join": ID, "leave": ID or "cue": {"id": ID, "data": ANY, "t": MS}.
Each frame prints one line. A bad line is reported on standard error and skipped.`;

const [file, players] = readArguments(
  USAGE,
  ['preset', 'delay'],
  ({ preset, delay }) => new RemotePlayers({ preset: preset?.toLowerCase(), delay: toNumber(delay) }),
);

const snakeCase = (name) => name?.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

function toRow({ id, x, y, vx, vy, moving, snapped, facing, motionState, angle, values, state }) {
  return {
    id,
    x,
    y,
    vx,
    vy,
    moving,
    snapped: snapped !== undefined,
    facing: snakeCase(facing),
    motion_state: snakeCase(motionState),
    snap_reason: snakeCase(snapped),
    angle,
    values: values.length > 0 ? values : undefined,
    state,
  };
}

function drawFrame(at) {
  const rows = players.advance(at).map(toRow);
  const changes = players.changes.map(({ type, id, cue }) => ({ type, id, data: cue }));
  return { at, players: rows, changes: changes.length > 0 ? changes : undefined };
}

function play({ at, message, frame, join, leave, cue }) {
  const isGiven = (value) => value !== undefined && value !== null;
  if ([message, frame === true || null, join, leave, cue].filter(isGiven).length !== 1)
    throw new Error('it must have exactly one of `message`, `"frame": true`, `join`, `leave` and `cue`');
  if (frame === true) return [drawFrame(at)];
  if (isGiven(message)) players.ingest(message, at);
  else if (isGiven(join)) players.join(join, at);
  else if (isGiven(leave)) players.leave(leave, at);
  else players.cue(cue.id, cue.data ?? null, cue.t, at);
  return [];
}

await forEachLine(file, play, 'has no frame line, so nothing was drawn');
