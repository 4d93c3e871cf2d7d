// The two office examples, against real Colyseus and socket.io servers, over a simulated bad link.

/* global scene */

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { joinBot } from '../../example/office/bots.mjs';
import { launch as run } from '../../example/servers.mjs';
import { targetFolder } from '../../scripts/cargo.mjs';
import { launch, open, until, WEB } from './rig.mjs';

const STOPS = [550, 650, 750, 850];
const pictures = join(targetFolder(), 'screenshots');
mkdirSync(pictures, { recursive: true });
const browser = await launch();
after(() => browser.close());

/** By the command that a user runs. */
async function startExample(server) {
  const args = [join(WEB, 'example/office/start.mjs'), server, '--port', '0', '--bots', '0'];
  const { lines, stop } = run(process.execPath, args, { env: { MOTIONSYNC_BIN: 'built', ...process.env } });
  let url;
  lines.on('line', (line) => (url ??= line.match(/Play at (\S+)\//)?.[1]));
  await until(() => url);
  return { url, stop };
}

/** Runs in the page: each remote avatar as it is drawn. */
function avatars() {
  return (scene.motion?.players.all ?? []).map(({ id }) => {
    const { x, y, label, hat, anims } = scene.motion.objectOf(id);
    return [
      label.text,
      hat.fillColor.toString(16),
      anims.currentAnim.key,
      Math.round(x),
      Math.round(y),
    ].join();
  });
}

/** Runs in the page: notes Ada's x, the x that her data has, and her animation after every frame. */
function recordAda() {
  const player = scene.motion.players.all.find(({ data }) => data.name === 'Ada');
  const ada = scene.motion.objectOf(player.id);
  window.drawn = [];
  scene.events.on('postupdate', () => {
    window.drawn.push({ x: ada.x, knownX: player.lastKnownX, key: ada.anims.currentAnim.key });
  });
}

for (const server of ['colyseus', 'socketio']) {
  test(`the ${server} example uses five lines of ours, and its server none`, () => {
    const [game, backEnd] = ['game.ts', 'server.mjs'].map((file) =>
      readFileSync(join(WEB, 'example', server, file), 'utf8'),
    );
    assert.equal(game.split('\n').filter((line) => /motionsync|\.motion\b/.test(line)).length, 5);
    assert.doesNotMatch(backEnd, /motionsync/i);
  });

  test(
    `a late joiner on ${server} sees everyone right, and no overshoot`,
    { timeout: 180_000 },
    async (context) => {
      const { url, stop } = await startExample(server);
      const [ada, bo] = [
        await joinBot(server, url, { name: 'Ada', skin: 'red' }),
        await joinBot(server, url, { name: '<b>Bo</b>', skin: 'blue' }),
      ];
      context.after(async () => (await Promise.all([ada.leave(), bo.leave()]), await stop()));
      await bo.walkTo({ x: 400, y: 250 });
      const { page, errors } = await open(browser, `${url}/?debug`);
      context.after(() => page.close());
      await page.waitForSelector('select');
      await page.select('select', 'mobile');
      const sees = (...wanted) =>
        until(async () => `${(await page.evaluate(avatars)).sort()}` === `${wanted}`);
      await sees('<b>Bo</b>,6bb5ff,idle,400,250', 'Ada,ff6b6b,idle,450,310');

      await page.evaluate(recordAda);
      let overshoot = 0;
      for (const x of STOPS) {
        // She waits until she is seen to walk, since a busy server may put a whole walk in one patch.
        await ada.walkTo({ x: x - 90, y: 310 }, 'walk');
        await sees('<b>Bo</b>,6bb5ff,idle,400,250', `Ada,ff6b6b,walk,${x - 90},310`);
        await page.evaluate(() => (window.drawn.length = 0));
        await ada.walkTo({ x, y: 310 });
        if (x === STOPS[2]) await page.screenshot({ path: join(pictures, `${server}.png`) });
        await sees('<b>Bo</b>,6bb5ff,idle,400,250', `Ada,ff6b6b,idle,${x},310`);
        // An overshoot would come after she has reached the stop.
        await setTimeout(400);
        const drawn = await page.evaluate(() => window.drawn.splice(0));
        overshoot = Math.max(overshoot, ...drawn.map((frame) => frame.x - x));
        const tooEarly = drawn.filter(({ knownX, key }) => knownX < x - 0.01 && key !== 'walk');
        assert.deepEqual(tooEarly, [], 'she walks until she is drawn at the stop');
      }
      const { delayMs } = await page.evaluate(() => scene.motion.players.stats());
      context.diagnostic(`overshoot ${overshoot.toFixed(2)} px, at a delay of ${delayMs.toFixed(0)} ms`);
      assert.ok(overshoot <= 3);

      await bo.leave();
      await sees(`Ada,ff6b6b,idle,${STOPS.at(-1)},310`);
      assert.deepEqual(errors, []);
    },
  );
}
