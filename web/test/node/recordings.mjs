// Recordings and hosts for the tests of `motionsync/acmi`.

import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { buildPrograms, launch } from '../../example/servers.mjs';

export const HEADER = 'FileType=text/acmi/tacview\nFileVersion=2.2\n';
export const motionsync = join(buildPrograms('motionsync'), 'motionsync');
/** A name that would run a script if a page took it for HTML. */
export const MARKUP = '<img src=x onerror=alert(1)>';

const folder = mkdtempSync(join(tmpdir(), 'motionsync-acmi-'));
process.once('exit', () => rmSync(folder, { recursive: true }));

/** Returns the file's path. */
export function saved(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

/** Alpha flies east along the equator and climbs 10 m a second. Its missile kills Bravo at 30 s. */
export function sortie(seconds = 600) {
  const frame = (second) => {
    const lines = [`#${second}`, `ffffffffffffff01,T=${second / 1000}|0|${1000 + 10 * second}|20|0|90`];
    if (second === 20) lines.push('f,T=0.02|0|1200,Type=Weapon+Missile,Name=AIM-120,Color=Blue');
    if (second === 30) lines.push('f,T=0.1|0|3000', '-f', '-b');
    if (second === 40) lines.push('0,Event=Bookmark|Going home');
    return `${lines.join('\n')}\n`;
  };
  return `${HEADER}0,Title=Sortie,ReferenceTime=2026-01-01T08:00:00Z
ffffffffffffff01,Type=Air+FixedWing,Pilot=Alpha,Color=Blue
b,T=0.1|0|3000,Type=Air+FixedWing,Pilot=Bravo,Coalition=Red
c,T=0.05|0.05|0,Shape=Watercraft.Generic.obj,Name=${MARKUP}
${Array.from({ length: seconds + 1 }, (_, second) => frame(second)).join('')}`;
}

/** Streams a file over WebSocket on loopback. */
export async function startHost(path, flags = [], address = '127.0.0.1:0') {
  const { lines, stop } = launch(motionsync, ['acmi', 'serve', path, '--ws', address, ...flags], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [line] = await once(lines, 'line');
  return { url: line.split(' ')[1], stop: () => stop('SIGKILL') };
}
