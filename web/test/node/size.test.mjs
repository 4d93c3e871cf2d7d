import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

/** The files that importing `name` loads. */
function loaded(name, found = new Map()) {
  const text = readFileSync(new URL(`../../dist/${name}`, import.meta.url), 'utf8');
  found.set(name, text);
  for (const [, next] of text.matchAll(/(?:from|import)\s*["'`]\.\/([\w.-]+)["'`]/g)) loaded(next, found);
  return found;
}

const gzipped = (name) => [...loaded(name).values()].reduce((sum, text) => sum + gzipSync(text).length, 0);

test('the motion part is at most 150 KB gzipped, wasm and glue together', (context) => {
  for (const name of ['index.js', 'phaser.js']) context.diagnostic(`${name}: ${gzipped(name)} bytes`);
  assert.ok(gzipped('index.js') > 40_000, 'the wasm was not counted');
  assert.ok(gzipped('index.js') <= 150_000);
});

test('the relay client is loaded only by those who import it', (context) => {
  context.diagnostic(`relay.js: ${gzipped('relay.js')} bytes`);
  const hasClient = (name) => [...loaded(name).values()].some((text) => text.includes('WebTransport'));
  assert.deepEqual(['index.js', 'phaser.js', 'relay.js'].map(hasClient), [false, false, true]);
});

test('prediction is loaded only by those who import it', (context) => {
  context.diagnostic(`prediction.js: ${gzipped('prediction.js')} bytes`);
  const hasIt = (name) => [...loaded(name).values()].some((text) => text.includes('ClientSide'));
  assert.deepEqual(['index.js', 'phaser.js', 'prediction.js'].map(hasIt), [false, false, true]);
});

test('ACMI is loaded only by those who import it, and Cesium by nobody', (context) => {
  context.diagnostic(`acmi.js: ${gzipped('acmi.js')} bytes`);
  const names = ['index.js', 'phaser.js', 'relay.js', 'acmi.js'];
  const has = (pattern) =>
    names.filter((name) => [...loaded(name).values()].some((text) => pattern.test(text)));
  assert.deepEqual(has(/motionsync-pages/), ['acmi.js']);
  assert.deepEqual(has(/\bcesium\b/i), []);
  assert.deepEqual(
    [...loaded('acmi.js').keys()].filter((name) => gzipped(name) > 20_000),
    ['acmi.js'],
  );
});
