// The debug overlay and the simulated link.

/* global stage, debug */

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, describe, test } from 'node:test';

import { WebSocketServer } from 'ws';

import { buildPrograms, startRelay } from '../../example/servers.mjs';
import { BROWSERS, launch, open, serve, WEB } from './rig.mjs';

const [server, relay] = [await serve(WEB), await startRelay(buildPrograms('motionsync'))];
const echo = new WebSocketServer({ host: '127.0.0.1', port: 0 });
echo.on('connection', (socket) => socket.on('message', (data) => socket.send(data)));
await once(echo, 'listening');
after(() => (server.close(), echo.close(), relay.stop()));

for (const name of BROWSERS) {
  const browser = await launch(name);
  after(() => browser.close());

  async function inPage(call, ...args) {
    const { page, errors } = await open(browser, `${server.url}/test/browser/stage.html?phaser=phaser`);
    await page.waitForFunction(() => window.stage);
    await page.evaluate(async () => void (window.debug = await import('/dist/debug.js')));
    const result = await page.evaluate(call, ...args);
    await page.close();
    assert.deepEqual(errors, []);
    return result;
  }

  describe(`debugging in ${name}`, () => {
    test("the overlay shows a player's id as text, draws their points, and ends with the scene", async () => {
      const id = '<img src=x onerror="throw 1">';
      const seen = await inPage(async (id) => {
        const { scene, motion, play } = await stage();
        const { element } = new debug.DebugOverlay(motion);
        play(2000, (time) => motion.set(id, { x: time / 5, y: 0 }));
        const cells = [...element.querySelectorAll('td')].map((cell) => cell.textContent.trim());
        const [images, hasPoints] = [document.images.length, scene.children.list[0].commandBuffer.length > 0];
        scene.scene.stop();
        play(200);
        return { cells, images, hasPoints, remains: element.isConnected };
      }, id);
      assert.match(seen.cells.slice(1).join(), /^interpolating,1\d\d ms,0 ms,0\.0%,[12],0$/);
      assert.deepEqual(
        { ...seen, cells: seen.cells[0] },
        { cells: id, images: 0, hasPoints: true, remains: false },
      );
    });

    test('an open WebSocket is delayed both ways, and keeps its order and bytes', async () => {
      const { got, took } = await inPage(async (url) => {
        const [socket, got, buffer] = [new WebSocket(url), [], new Uint8Array(1)];
        socket.binaryType = 'arraybuffer';
        await new Promise((resolve) => socket.addEventListener('open', resolve));
        debug.simulateLink({ latencyMs: 150, jitterMs: 30, loss: 0.1 });
        const started = performance.now();
        for (let index = 0; index < 50; index++) socket.send(buffer.fill(index));
        return new Promise((resolve) => {
          let took;
          socket.onmessage = ({ data }) => {
            took ??= performance.now() - started;
            if (got.push(new Uint8Array(data)[0]) < 50) return;
            debug.simulateLink(null);
            socket.close();
          };
          socket.onclose = () => resolve({ got, took });
        });
      }, `ws://127.0.0.1:${echo.address().port}`);
      assert.deepEqual(got, [...Array(50).keys()]);
      assert.ok(took >= 290, `${took} ms`);
    });

    test("a relay client's datagrams are delayed both ways", async () => {
      const took = await inPage(
        async (address, fingerprint) => {
          const { RelayClient } = await import('/dist/relay.js');
          const [ada, bo] = [0, 1].map(
            () => new RelayClient(address, { fingerprint, transport: 'webtransport' }),
          );
          await Promise.all([ada.ready(), bo.ready()]);
          let [seq, x] = [0, 0];
          const timer = setInterval(() => {
            const moveList = [0, 50].map((offsetMs) => ({ x: x++, y: performance.now(), offsetMs }));
            ada.send({ moveList, moveInfo: { version: 2, seq: ++seq, durationMs: 50, planned: false } });
          }, 50);
          debug.simulateLink({ latencyMs: 200 });
          const ages = [];
          await new Promise((resolve) => {
            bo.on(
              'moved',
              ({ message }) => ages.push(performance.now() - message.moveList.at(-1).y) === 20 && resolve(),
            );
          });
          clearInterval(timer);
          return ages.sort((a, b) => a - b)[10];
        },
        relay.address,
        relay.fingerprint,
      );
      assert.ok(took >= 390, `${took} ms`);
    });

    test('a wrong argument is named', async () => {
      const messages = await inPage(() =>
        [
          () => debug.simulateLink('dial-up'),
          () => debug.simulateLink({ loss: 5 }),
          () => debug.throughLink(),
          () => new debug.DebugOverlay({}),
        ].map((call) => {
          try {
            call();
          } catch ({ message }) {
            return message.match(/`(\w+)`/)[1];
          }
        }),
      );
      assert.deepEqual(messages, ['link', 'loss', 'handler', 'motion']);
    });
  });
}
