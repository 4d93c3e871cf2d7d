import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const command =
  (name) =>
  (input, ...args) => {
    const path = fileURLToPath(new URL(`../../bin/${name}.mjs`, import.meta.url));
    return spawnSync(process.execPath, [path, ...args], { input, encoding: 'utf8' });
  };
const [trace, emit] = [command('trace'), command('emit')];
const toLines = (objects) => objects.map((object) => `${JSON.stringify(object)}\n`).join('');
const fromLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const LINES = ['{"at":0,"message":{"momoId":"é","moveList":[{"x":1,"y":2}]}}', '', '{"at":5,"frame":true}'];

test('files as people save them read like clean ones', () => {
  const clean = trace(LINES.join('\n'));
  assert.deepEqual([JSON.parse(clean.stdout).players[0].id, clean.stderr], ['é', '']);
  const windows = `\ufeff${LINES.join('\r\n')}\r\n`;
  for (const input of [windows, Buffer.from(windows, 'utf16le'), Buffer.from(windows, 'utf16le').swap16()]) {
    const { stdout, stderr } = trace(input);
    assert.deepEqual([stdout, stderr], [clean.stdout, '']);
  }
});

test('a bad line is named and skipped', () => {
  const { status, stdout, stderr } = trace(['{\u001b[2J', 'x'.repeat(3 << 20), ...LINES].join('\n'));
  assert.deepEqual([status, JSON.parse(stdout).at], [0, 5]);
  assert.match(stderr, /^line 1: .*\nline 2: .*limit.*\n$/);
  assert.ok(!stderr.includes('\u001b'));
});

test('a missing file is status 1, and a wrong call is 2', () => {
  assert.deepEqual([trace('', 'absent.jsonl').status, trace('', '--delay', 'soon').status], [1, 2]);
});

test('a frame lists its joins, cues and leaves', () => {
  const data = { shot: ['\u009b'] };
  const { stdout, stderr } = trace(
    toLines([
      { at: 0, leave: 0 },
      { at: 0, join: '0' },
      { at: 0, message: { momoId: 0, moveList: [{ x: 1, y: 2 }] } },
      { at: 0, frame: true },
      { at: 10, frame: true },
      { at: 10, cue: { id: 0, data } },
      { at: 10, join: 1, leave: 1 },
      { at: 20, leave: 0 },
      { at: 5000, frame: true },
      { at: 5010, frame: true },
    ]),
  );
  assert.match(stderr, /^line 7: it must have exactly one.*\n$/);
  assert.ok(!stdout.includes('\u009b'));
  assert.deepEqual(
    fromLines(stdout).map((frame) => frame.changes),
    [[{ type: 'joined', id: '0' }], undefined, [{ type: 'cue', id: '0', data }], [{ type: 'left', id: '0' }]],
  );
});

/** For three seconds, `a` runs east and stops. Player 7 stands, aims, and teleports after one second. */
const POSES = toLines(
  Array.from({ length: 150 }, (_, step) => [
    { at: step * 20, id: 'a', pose: { x: Math.min(step, 100) * 4, y: 0 } },
    {
      at: step * 20,
      id: 7,
      pose: { x: step < 50 ? 0 : 900, y: 5, angle: 1.5, values: [2], state: 3 },
      teleport: step === 50,
    },
  ]).flat(),
);

test('what emit prints is a trace, and its bad lines are named and skipped', () => {
  const { stdout, stderr } = emit(
    toLines([
      { at: 0, id: 'a' },
      { at: 0, pose: { x: 0, y: 0 } },
    ]) + POSES,
  );
  assert.match(stderr, /^line 1: .*`pose`.*\nline 2: .*`id`.*\n$/);
  assert.match(stdout, /"teleports":1/);
  const frames = Array.from({ length: 150 }, (_, step) => ({ at: 3000 + step * 20, frame: true }));
  const [runner, { id, x, angle, values, state }] = fromLines(trace(stdout + toLines(frames)).stdout).at(
    -1,
  ).players;
  assert.deepEqual([runner.x, id, x, angle, values, state], [400, '7', 900, 1.5, [2], 3]);
});

test('the flags of emit choose the send rate', () => {
  const sent = fromLines(emit(POSES, '--pacing', 'steady', '--send-hz', '5').stdout);
  const times = sent.filter(({ message }) => message.momoId === 'a').map(({ at }) => at);
  assert.deepEqual([times[6] - times[5], emit('', '--send-hz', '0').status], [200, 2]);
});
