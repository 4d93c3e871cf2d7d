// Runs each JavaScript snippet of a release's manual in a Phaser scene.
// tests/compat copies this file into that release's web/ folder, beside the present package.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { launch, serve, WEB } from './test/browser/rig.mjs';

const PAGES = ['../README.md', 'README.md', ...readdirSync('../docs').map((name) => `../docs/${name}`)];
const { exports } = JSON.parse(readFileSync('package.json'));
const imports = Object.fromEntries(
  Object.entries(exports).map(([name, { default: file }]) => [
    name.replace('.', 'motionsync'),
    file?.slice(1),
  ]),
);

/** The names that the snippets leave to the reader's game. */
const GAME = `
  const listeners = {};
  const socket = Object.assign(new EventTarget(), {
    readyState: 1,
    send: () => (window.hasSent = true),
    emit: () => (window.hasSent = true),
    on: (name, listener) => (listeners[name] = listener),
  });
  const WebSocket = function () { return socket; };
  const [chat, colourOf] = [{ add() {} }, () => 0xff0000];
  const message = { momoId: 'ada', moveList: [{ x: 120, y: 80 }] };
  window.deliver = () => (socket.onmessage?.({ data: JSON.stringify(message) }), listeners.move?.(message));`;

function pageFor(snippet) {
  const isImport = (line) => line.startsWith('import ');
  const lines = snippet.replaceAll(/'[\w.]+:4433'/g, `'${process.env.RELAY}'`).split('\n');
  const ownImports = lines.filter((line) => isImport(line) && !line.includes('MotionSyncPlugin'));
  return `
    <script src="/node_modules/phaser/dist/phaser.min.js"></script>
    <script type="importmap">${JSON.stringify({ imports })}</script>
    <script type="module">
      import { MotionSyncPlugin } from 'motionsync/phaser';
      ${ownImports.join('\n')}
      ${GAME}
      const plugins = { scene: [{ key: 'MotionSync', plugin: MotionSyncPlugin, mapping: 'motion' }] };
      new Phaser.Game({ type: Phaser.CANVAS, plugins, scene: { create() {
        const [hero, motion] = [this.add.sprite(10, 20, 'hero'), this.motion];
        {
          ${lines.filter((line) => !isImport(line)).join('\n')}
          window.result = { motion, relay: typeof relay === 'undefined' ? undefined : relay };
        }
      } } });
    </script>`;
}

const [browser, server] = [await launch(), await serve(WEB)];
after(() => (server.close(), browser.close()));

for (const path of PAGES.filter((path) => path.endsWith('.md'))) {
  for (const { 1: snippet, index } of readFileSync(path, 'utf8').matchAll(/^```js\n(.*?)^```$/gms)) {
    // The example of a game's own server uses nothing of ours.
    if (snippet.includes("from 'ws'")) continue;
    test(`${path}, at character ${index}`, async (context) => {
      const [page, errors] = [await browser.newPage(), []];
      context.after(() => page.close());
      page.on('pageerror', (error) => errors.push(error.message));
      writeFileSync('snippet.html', pageFor(snippet));
      await page.goto(`${server.url}/snippet.html`);
      const until = (isTrue) => page.waitForFunction(isTrue).finally(() => assert.deepEqual(errors, []));

      await until('window.result');
      if (snippet.includes('motion.ingest')) {
        await until(`deliver(), result.motion.players.get('ada')?.x === 120 && window.hasSent`);
      }
      if (snippet.includes('new RelayClient')) await until('result.relay.id');
    });
  }
}
