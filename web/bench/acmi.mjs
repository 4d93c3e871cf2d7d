// Opens a long recording in Chromium and seeks in it. It prints the time, the memory and the longest block of
// the page. `node bench/acmi.mjs [MEGABYTES]` needs dist/, and Linux for the figures on memory.

import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { launch, open, serve, WEB } from '../test/browser/rig.mjs';

const megabytes = Number(process.argv[2] ?? 200);
const AIRCRAFT = 50;

/** Aircraft that circle and report at 10 Hz. One of them fires a missile every second. */
function frame(tick) {
  const place = (id) => {
    const turn = tick / 200 + id;
    const [lon, lat] = [Math.cos(turn), Math.sin(turn)].map((part) => (40 + part / 10).toFixed(7));
    return `T=${lon}|${lat}|${(3000 + 40 * id).toFixed(2)}|${(60 * Math.sin(turn)).toFixed(1)}|2|${((turn * 57.3) % 360).toFixed(1)}`;
  };
  const names = (id) => (tick === 0 ? `,Type=Air+FixedWing,Pilot=Pilot ${id}` : '');
  const lines = Array.from(
    { length: AIRCRAFT },
    (_, id) => `${(id + 1).toString(16)},${place(id)}${names(id)}`,
  );
  if (tick % 10 === 0)
    lines.push('-fff', `fff,${place((tick / 10) % AIRCRAFT)},Type=Weapon+Missile,Name=AIM-9`);
  return `#${tick / 10}\n${lines.join('\n')}\n`;
}

function generate(path) {
  appendFileSync(path, 'FileType=text/acmi/tacview\nFileVersion=2.2\n');
  for (let [tick, bytes] = [0, 0]; bytes < megabytes * 1e6;) {
    const text = Array.from({ length: 100 }, () => frame(tick++)).join('');
    appendFileSync(path, text);
    bytes += text.length;
  }
}

/** The most memory, in MB, that any of the browser's page processes has had. A worker runs in its page's. */
function peakMemory(browser) {
  const read = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
  const family = (pid) => [
    pid,
    ...read(pid, `task/${pid}/children`).split(' ').filter(Boolean).flatMap(family),
  ];
  const pages = family(browser.process().pid).filter((pid) =>
    read(pid, 'cmdline').includes('--type=renderer'),
  );
  return Math.max(...pages.map((pid) => read(pid, 'status').match(/VmHWM:\s*(\d+)/)[1] * 1024e-6));
}

async function measure(input) {
  const { Playback } = await import('/dist/acmi.js');
  const figures = {};
  /** A timer that should fire every 4 ms shows how long the page was blocked. */
  const timed = async (name, work) => {
    const began = performance.now();
    let [last, longest] = [began, 0];
    const beat = () => ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]);
    const timer = setInterval(beat, 4);
    const result = await work();
    beat();
    clearInterval(timer);
    figures[name] = { ms: Math.round(last - began), 'longest gap between timers, ms': Math.round(longest) };
    return result;
  };
  await timed('an idle page', () => new Promise((resolve) => setTimeout(resolve, 2000)));
  const playback = await timed('opening', () => Playback.open(input.files[0]));
  await timed('1,000 scattered seeks', async () => {
    for (let seek = 0; seek < 1000; seek++)
      await playback.seek(((seek * 0.618) % 1) * playback.frame.timeline.end);
  });
  await timed('the debrief', () => playback.debrief());
  await playback.dispose();
  return Object.entries(figures);
}

const folder = mkdtempSync(join(tmpdir(), 'motionsync-'));
const [browser, server] = [await launch(), await serve(WEB)];
try {
  generate(join(folder, 'long.acmi'));
  const { page } = await open(browser, `${server.url}/test/browser/blank.html`);
  const input = await page.evaluateHandle(() =>
    document.body.appendChild(Object.assign(document.createElement('input'), { type: 'file' })),
  );
  await input.uploadFile(join(folder, 'long.acmi'));
  const before = peakMemory(browser);
  console.table(Object.fromEntries(await input.evaluate(measure)));
  console.log(
    `${megabytes} MB: the page's peak memory rose by ${(peakMemory(browser) - before).toFixed(0)} MB`,
  );
} finally {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
}
