#!/usr/bin/env node
// `motionsync emit` through the package: poses in, the messages of a trace out, in virtual time.

import { Emitter } from '../dist/index.js';
import { forEachLine, readArguments, toNumber } from './lines.mjs';

const USAGE = `Usage: motionsync-emit [--send-hz HZ] [--pacing forecast|steady] [--tolerance PX]
                       [--angle-tolerance RADIANS] [--value-tolerance AMOUNT] [FILE]

Each line of FILE, or of standard input, is {"at": MS, "id": ID, "pose": {"x": X, "y": Y}}, and may have
"teleport": true. Each message prints one line. A bad line is reported on standard error and skipped.`;
const FLAGS = ['send-hz', 'pacing', 'tolerance', 'angle-tolerance', 'value-tolerance'];
/** A receiver with the default limits takes no more than these. They also bound the memory. */
const [MAX_PLAYERS, MAX_ID_BYTES] = [65_536, 128];

const [file, config] = readArguments(USAGE, FLAGS, (flags) => {
  const config = {
    sendHz: toNumber(flags['send-hz']),
    pacing: flags.pacing?.toLowerCase(),
    tolerance: toNumber(flags.tolerance),
    angleTolerance: toNumber(flags['angle-tolerance']),
    valueTolerance: toNumber(flags['value-tolerance']),
  };
  // This throws for a setting that is out of range, before any line is read.
  new Emitter(config).dispose();
  return config;
});
const emitters = new Map();

function emit({ at, id, pose, teleport }) {
  if (typeof id !== 'string' && !Number.isInteger(id)) throw new Error('`id` must be a string or an integer');
  if (typeof (teleport ?? false) !== 'boolean') throw new Error('`teleport` must be true or false');
  const momoId = String(id);
  if (Buffer.byteLength(momoId) > MAX_ID_BYTES)
    throw new Error(`\`id\` is longer than the limit of ${MAX_ID_BYTES} bytes`);
  if (!emitters.has(momoId)) {
    if (emitters.size === MAX_PLAYERS)
      throw new Error(`there are already ${MAX_PLAYERS} players, which is the limit`);
    emitters.set(momoId, new Emitter(config));
  }
  const emitter = emitters.get(momoId);
  emitter[teleport ? 'teleport' : 'record'](pose, at);
  return emitter.poll(at).map((movement) => ({ at, message: { momoId, ...movement } }));
}

await forEachLine(file, emit, 'has no pose line, so nothing was sent');
