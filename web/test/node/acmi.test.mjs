// `motionsync/acmi` in Node.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { MotionSyncError } from 'motionsync';
import { Live, Playback, Units } from 'motionsync/acmi';

import { HEADER, motionsync, saved, sortie, startHost } from './recordings.mjs';
import { near } from './rig.mjs';

const [ALPHA, BRAVO] = [0, 1];
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const rejects = (promise, code, message) =>
  assert.rejects(promise, (error) => {
    assert.ok(error instanceof MotionSyncError, String(error));
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });

async function open(context, file, options) {
  const playback = await Playback.open(file, options);
  context.after(() => playback.dispose());
  return playback;
}

function command(...args) {
  const options = { encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'ignore'] };
  return execFileSync(motionsync, ['acmi', ...args], options)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** The sines of two platforms may differ in their last digits. */
function assertSamples(objects, rows) {
  const placed = objects.filter(({ transform }) => transform);
  assert.deepEqual(
    placed.map((it) => [it.id, it.life, it.properties, it.previousAnchor, it.nextAnchor]),
    rows.map((row) => [row.id, row.life, row.props, row.previous_anchor, row.next_anchor]),
  );
  placed.forEach(({ transform }, index) => {
    for (const [field, value] of Object.entries(transform)) {
      if (value !== rows[index][field]) near(value ?? NaN, rows[index][field] ?? NaN, 1e-9);
    }
  });
}

// Other people's recordings are compared too, where they lie beside the repository.
const folders = [
  '../../../net/recordings/tests/golden',
  '../../../../shared/acmi/files',
  '../../../../shared/acmi/cases',
];
const files = folders
  .map(here)
  .filter(existsSync)
  .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));

for (const path of [saved('sortie.acmi', sortie()), ...files.filter((path) => path.endsWith('.acmi'))]) {
  test(`${basename(path)} samples as on the command line, by seeking and by playing`, async (context) => {
    // With so little memory, most pages come back from the temporary file.
    const playback = await open(context, path, { memoryBytes: 100_000 });
    const { start, end } = playback.frame.timeline;
    const times = [0.5, 0, 1, 0.137, 0.266, 0.731, 0.99].map((share) => start + share * (end - start));
    await playback.setSpeed(64);
    await playback.advance(0);
    const sought = [];
    for (const at of times) sought.push(await playback.seek(at));
    await playback.seek(start);
    await playback.play();
    const played = [];
    for (const now of [0, 10, 20, 1000]) played.push(await playback.advance(now));
    const frames = [...sought, ...played];
    const wanted = command(
      'sample',
      path,
      ...[...times, ...played.map(({ at }) => at)].map((at) => `--at=${at}`),
    );
    frames.forEach(({ objects }, index) => assertSamples(objects, wanted[index].objects));
    const { shots } = await playback.debrief();
    assert.deepEqual(
      shots.map(({ summary }) => summary),
      command('shots', path, '--json').map(({ summary }) => summary),
    );
  });
}

test('bytes, a Blob and a zip open as a path does, with progress', async (context) => {
  const [path, zip] = [saved('whole.acmi', sortie()), saved('whole.zip.acmi', '')];
  command('export', path, '--out', zip, '--force');
  for (const file of [readFileSync(path), new Blob([sortie()]), new Uint8Array(readFileSync(zip)).buffer]) {
    const shares = [];
    const playback = await open(context, file, { onProgress: (share) => shares.push(share) });
    const [alpha, bravo, ship] = (await playback.seek(2.5)).objects;
    assert.deepEqual(
      [alpha.id, alpha.transform.alt, bravo.color, ship.kind],
      ['ffffffffffffff01', 1025, 'red', 'ship'],
    );
    assert.deepEqual([shares[0], shares.at(-1), (await playback.properties()).Title], [0, 1, 'Sortie']);
  }
});

test('playing reports each happening once, and a seek only what differs', async (context) => {
  const playback = await open(context, new Blob([sortie(60)]));
  await Promise.all([playback.setSpeed(64), playback.play()]);
  const changes = [];
  for (let now = 0; playback.frame.state === 'playing'; now += 50)
    changes.push(...(await playback.advance(now)).changes);
  assert.deepEqual(
    changes.map((it) => `${it.type} ${it.object?.name ?? it.event?.text ?? it.id}`),
    ['spawned f', 'removed AIM-120', 'removed Bravo', 'event Going home'],
  );
  const before = playback.frame.objects[0].properties;
  const frame = await playback.seek(10);
  assert.deepEqual(frame.changes, [
    { type: 'updated', life: ALPHA },
    { type: 'added', life: BRAVO },
  ]);
  assert.equal(frame.objects[0].properties, before);
  assert.deepEqual([(await playback.stepForward()).at, (await playback.stepBack()).at], [11, 10]);
});

test('a debrief has the shots, the range, the trails and a clip', async (context) => {
  const playback = await open(context, new Blob([sortie()]));
  const [debrief, again] = [await playback.debrief(), await playback.debrief()];
  assert.equal(again, debrief);
  assert.deepEqual(
    debrief.log.map(({ at, text, isInferred }) => [at, text, isInferred]),
    [
      [20, 'Alpha fires AIM-120', true],
      [30, 'Alpha kills Bravo (AIM-120)', true],
      [40, 'Going home', false],
    ],
  );
  await playback.seek(10);
  const { range, bearing, altitudeDifference } = await playback.separation(ALPHA, BRAVO);
  near(Units.aviation.distance(range), 5.51, 0.01);
  near(Units.aviation.altitude(altitudeDifference), 6234, 1);
  near(Units.aviation.speed(await playback.groundSpeed(ALPHA)), 216.4, 0.1);
  assert.deepEqual([bearing, await playback.separation(ALPHA, 99)], [90, null]);
  const trail = (await playback.trails({ from: 100, to: 110, spacing: 4 })).get(ALPHA);
  assert.deepEqual(
    trail.map(({ at, alt }) => [at, alt]),
    [
      [100, 2000],
      [104, 2040],
      [108, 2080],
    ],
  );

  const clip = await open(context, await playback.clip({ from: 5.5, to: 50, lives: [ALPHA] }));
  const { objects, timeline } = await clip.seek(10);
  assert.deepEqual([timeline.start, timeline.end, objects.length], [5.5, 50, 1]);
  assert.deepEqual(objects[0].transform, playback.frame.objects[0].transform);
});

test('a long log arrives whole', async (context) => {
  const events = Array.from({ length: 2500 }, (_, second) => `#${second}\n0,Event=Message|No. ${second}\n`);
  const playback = await open(context, new Blob([HEADER, ...events]));
  const [{ log }] = await Promise.all([playback.debrief(), playback.debrief()]);
  assert.deepEqual(
    log.map(({ at }) => at),
    [...events.keys()],
  );
});

test('episodes are listed and stepped through', async (context) => {
  const playback = await open(context, new Blob([HEADER, '#0\na,T=1|2|3\n#2\na,T=||4\n'.repeat(3)]));
  assert.deepEqual(
    (await playback.episodes()).map(({ start }) => start),
    [0, 2, 4],
  );
  const { at, sourceTime, episode } = await playback.nextEpisode();
  assert.deepEqual([at, sourceTime, episode.number, (await playback.previousEpisode()).at], [2, 0, 2, 0]);
  assert.match(playback.warnings[0], /clock restarts/);
});

test('bad input and wrong calls are named, and the player goes on', async (context) => {
  await rejects(Playback.open(new Blob(['<gpx>'])), 'UNREADABLE', /ACMI/);
  await rejects(Playback.open(here('absent.acmi')), 'UNREADABLE', /absent\.acmi/);
  await rejects(Playback.open(7), 'WRONG_TYPE', /`file`/);
  await rejects(Playback.open(new Blob([sortie()]), { maxObjects: 2 }), 'UNREADABLE', /limit of 2/);
  await rejects(Playback.open(new Blob([]), { encodng: 'gbk' }), 'BAD_CONFIG', /`encoding`/);
  await rejects(Playback.open(new Blob([]), { encoding: 'klingon' }), 'BAD_CONFIG', /encoding/);
  await rejects(Playback.open(new Blob([]), { memoryBytes: 2 ** 33 }), 'BAD_CONFIG', /`memoryBytes`/);
  await rejects(Live.connect('tcp://127.0.0.1:1'), 'BAD_ARGUMENT', /ws:\/\//);

  const playback = await open(
    context,
    Buffer.from(`${HEADER}#0\na,T=1|2|3,Name=\xdf\xed\xe0\nzz\n#9\n`, 'latin1'),
    { encoding: 'windows-1251' },
  );
  assert.match(playback.warnings.join(), /line 5/);
  await rejects(playback.setSpeed(65), 'OUT_OF_RANGE', /64/);
  await rejects(playback.seek(NaN), 'WRONG_TYPE', /`seconds`/);
  await rejects(playback.advance(Infinity), 'BAD_TIME', /`now`/);
  await rejects(playback.trails({ from: 2, to: 1 }), 'OUT_OF_RANGE', /after/);
  await rejects(playback.clip({ form: 2 }), 'BAD_CONFIG', /`from`/);
  const { at, objects } = await playback.seek(Infinity);
  assert.deepEqual([at, objects[0].name], [9, 'Яна']);
  await playback.dispose();
  await rejects(playback.play(), 'DISPOSED', /dispose/);
});

test('opening can be cancelled', async () => {
  const cancel = new AbortController();
  const opening = Playback.open(new Blob([sortie()]), {
    signal: cancel.signal,
    onProgress: () => cancel.abort(),
  });
  await assert.rejects(opening, { name: 'AbortError' });
});

test('a player that is never disposed does not keep Node running', () => {
  const script = `import { Playback } from 'motionsync/acmi';
    console.log((await Playback.open(process.argv[1])).frame.timeline.end);`;
  const args = ['--input-type=module', '--eval', script, saved('short.acmi', sortie(3))];
  assert.equal(execFileSync(process.execPath, args, { cwd: here('.'), timeout: 60_000 }).toString(), '3\n');
});

test('a live source is followed, rewound and caught up with, in virtual time', async (context) => {
  const live = await Live.create();
  context.after(() => live.dispose());
  const frames = sortie(60).split(/(?=#)/);
  live.ingest(frames.shift(), 0);
  let now = 0;
  const run = async (seconds) => {
    for (const end = now + 1000 * seconds; now < end; now += 100) {
      if (now % 1000 === 0) live.ingest(frames.shift(), now);
      await live.advance(now);
    }
    return live.frame;
  };
  near((await run(35)).at, 34, 1);
  assert.equal((await live.debrief()).shots[0].summary, 'Alpha kills Bravo (AIM-120)');
  assert.equal((await live.seek(10)).state, 'timeshift');
  near((await run(5)).at, 15, 0.2);
  assert.equal((await live.goLive()).state, 'following');
  near((await run(5)).at, 44, 1);
});

test(
  'a WebSocket host is followed with its password, through a restart and to its end',
  { skip: !globalThis.WebSocket },
  async (context) => {
    const password = 'pä ss+&';
    const first = await startHost(saved('first.acmi', sortie()), ['--speed', '16', '--password', password]);
    const live = await Live.connect(first.url, { password });
    context.after(() => Promise.all([live.dispose(), first.stop()]));
    const until = async (isSo) => {
      for (const deadline = Date.now() + 30_000; !isSo(await live.advance()); await setTimeout(20))
        assert.ok(Date.now() < deadline, `never came true: ${isSo}`);
    };
    await until(({ at, objects }) => at > 5 && objects[0].name === 'Alpha');
    await first.stop();
    await until(() => live.connection === 'reconnecting');
    const second = await startHost(
      saved('second.acmi', sortie(3)),
      ['--speed', '4'],
      new URL(first.url).host,
    );
    context.after(second.stop);
    await until(
      ({ episode, sourceTime }) => live.connection === 'ended' && episode.number === 2 && sourceTime === 3,
    );
  },
);
