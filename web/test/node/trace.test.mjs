import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const command = fileURLToPath(new URL('../../bin/trace.mjs', import.meta.url));
const trace = (input, ...args) =>
  spawnSync(process.execPath, [command, ...args], { input, encoding: 'utf8' });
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
