#!/usr/bin/env node
// `motionsync trace` through the package: messages and frames in, drawn players out, in virtual time.

import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { parseArgs } from 'node:util';

import { RemotePlayers } from '../dist/index.js';

const USAGE = `Usage: motionsync-trace [--preset responsive|balanced|smooth] [--delay MS] [FILE]

Each line of FILE, or of standard input, is {"at": MS, "message": {...}} or {"at": MS, "frame": true}.
Each frame prints one line. A bad line is reported on standard error and skipped.`;
/** Sixteen times the default limit on a message. A longer line is skipped without being stored. */
const MOST_LINE_LENGTH = 1 << 20;

/** It may quote input, so control characters are escaped. */
function warn(text) {
  console.error(text.replace(/\p{Cc}/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`));
}

function readArguments() {
  try {
    const text = { type: 'string' };
    const options = { preset: text, delay: text, help: { type: 'boolean', short: 'h' } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    if (positionals.length > 1) throw new Error('it takes one file at most');
    const delay = values.delay === undefined ? undefined : Number(values.delay.trim() || NaN);
    return {
      file: positionals[0],
      players: new RemotePlayers({ preset: values.preset?.toLowerCase(), delay }),
    };
  } catch (error) {
    warn(`error: ${error.message}`);
    console.error(`\n${USAGE}`);
    process.exit(2);
  }
}

/** Text from UTF-8, or from the UTF-16 that PowerShell writes. */
async function* decode(source) {
  let decoder;
  let held = Buffer.alloc(0);
  for await (const bytes of source) {
    held = Buffer.concat([held, bytes]);
    if (!decoder && held.length < 2) continue;
    decoder ??= new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[held.toString('hex', 0, 2)]);
    yield decoder.decode(held, { stream: true });
    held = Buffer.alloc(0);
  }
  yield `${(decoder ?? new TextDecoder()).decode(held)}\n`;
}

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

/** Gives what to print. */
function play(players, line) {
  if (line.length > MOST_LINE_LENGTH) {
    throw new Error(`the line is longer than the limit of ${MOST_LINE_LENGTH} characters`);
  }
  const text = line.trim();
  if (text === '') return '';
  if (!text.startsWith('{')) throw new Error('it is not a JSON object, and a trace is one object a line');
  if (/\}\r\s*\{/.test(text)) throw new Error('lines must end in LF or CRLF, not in CR alone');
  const { at, message, frame } = JSON.parse(text);
  if (!Number.isFinite(at)) throw new Error('`at` must be a number');
  if (message && frame === true) throw new Error('it has both `message` and `frame`');
  if (frame === true) return `${JSON.stringify({ at, players: players.advance(at).map(toRow) })}\n`;
  if (!message) throw new Error('it has neither `message` nor `"frame": true`');
  players.ingest(message, at);
  return '';
}

const { file = '-', players } = readArguments();
const name = file === '-' ? 'standard input' : file;
process.stdout.on('error', (error) => {
  if (error.code !== 'EPIPE') warn(`error: cannot write: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? 0 : 1);
});

let [unfinished, number, hasDrawn] = ['', 0, false];
try {
  for await (const text of decode(file === '-' ? process.stdin : createReadStream(file))) {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop().slice(0, MOST_LINE_LENGTH + 1);
    let output = '';
    for (const line of lines) {
      number++;
      try {
        output += play(players, line);
      } catch (error) {
        warn(`line ${number}: ${error.message}`);
      }
    }
    hasDrawn ||= output !== '';
    if (!process.stdout.write(output)) await once(process.stdout, 'drain');
  }
  if (!hasDrawn) warn(`warning: ${name} has no frame line, so nothing was drawn`);
} catch (error) {
  warn(`error: cannot read ${name}: ${error.message}`);
  process.exitCode = 1;
}
