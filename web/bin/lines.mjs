// Reads the arguments and the JSON Lines that the commands take. A bad line is reported and skipped.

import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { parseArgs } from 'node:util';

/** Sixteen times the default limit on a message. A longer line is skipped without being stored. */
const MAX_LINE_LENGTH = 1 << 20;

/** The text may quote input, so control characters are escaped. */
function warn(text) {
  console.error(text.replace(/\p{Cc}/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`));
}

/** A flag's number. An empty one is NaN, and not 0. */
export const toNumber = (text) => (text === undefined ? undefined : Number(text.trim() || NaN));

/** Gives the file, and what `use` makes of the flags. A wrong call ends the process with status 2. */
export function readArguments(usage, flags, use) {
  try {
    const options = Object.fromEntries(flags.map((flag) => [flag, { type: 'string' }]));
    options.help = { type: 'boolean', short: 'h' };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.help) {
      console.log(usage);
      process.exit(0);
    }
    if (positionals.length > 1) throw new Error('it takes one file at most');
    return [positionals[0] ?? '-', use(values)];
  } catch (error) {
    warn(`error: ${error.message}`);
    console.error(`\n${usage}`);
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

/** Gives nothing for a blank line. */
function parse(line) {
  if (line.length > MAX_LINE_LENGTH) {
    throw new Error(`the line is longer than the limit of ${MAX_LINE_LENGTH} characters`);
  }
  const text = line.trim();
  if (text === '') return undefined;
  if (!text.startsWith('{')) throw new Error('it is not a JSON object, and the input is one object a line');
  if (/\}\r\s*\{/.test(text)) throw new Error('lines must end in LF or CRLF, not in CR alone');
  const object = JSON.parse(text);
  if (!Number.isFinite(object.at)) throw new Error('`at` must be a number');
  return object;
}

/** It also escapes the control characters that JSON allows. */
function toLine(value) {
  const escape = (control) => `\\u00${control.charCodeAt(0).toString(16)}`;
  return `${JSON.stringify(value).replace(/[\x7f-\x9f]/g, escape)}\n`;
}

/**
 * Calls `handle` with each line's object, and prints the objects that it returns. If there are none
 * in the whole file, it warns that the file `hasNothing`.
 */
export async function forEachLine(file, handle, hasNothing) {
  const name = file === '-' ? 'standard input' : file;
  process.stdout.on('error', (error) => {
    if (error.code !== 'EPIPE') warn(`error: cannot write: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? 0 : 1);
  });
  let [unfinished, number, printed] = ['', 0, 0];
  try {
    for await (const text of decode(file === '-' ? process.stdin : createReadStream(file))) {
      const lines = (unfinished + text).split('\n');
      unfinished = lines.pop().slice(0, MAX_LINE_LENGTH + 1);
      let output = '';
      for (const line of lines) {
        number++;
        try {
          const object = parse(line);
          if (object) output += handle(object).map(toLine).join('');
        } catch (error) {
          warn(`line ${number}: ${error.message}`);
        }
      }
      printed += output.length;
      if (!process.stdout.write(output)) await once(process.stdout, 'drain');
    }
    if (printed === 0) warn(`warning: ${name} ${hasNothing}`);
  } catch (error) {
    warn(`error: cannot read ${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
