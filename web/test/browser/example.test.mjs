// The example game in each browser, in one room with a native player and bots.

/* global game, relay */

import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';

import { buildPrograms, launch as run } from '../../example/servers.mjs';
import { targetFolder } from '../../scripts/cargo.mjs';
import { BROWSERS, launch, open, until, WEB } from './rig.mjs';

/** The native player's way. */
const CIRCLE = { x: 300, y: 300, radius: 150, speed: 200 };
const TIMEOUT = { timeout: 120_000 };
const CASES = BROWSERS.flatMap((name) => ['webtransport', 'websocket'].map((transport) => [name, transport]));
const programs = buildPrograms('motionsync', 'motionsync-native-player');
const pictures = join(targetFolder(), 'screenshots');
mkdirSync(pictures, { recursive: true });
const browsers = {};
after(() => Promise.all(Object.values(browsers).map((browser) => browser.close())));

/** By the command that a user runs. */
async function startExample(phaser) {
  const flags = ['--phaser', phaser, '--bots', 3, '--port', 0].map(String);
  const env = { ...process.env, MOTIONSYNC_BIN: programs };
  const { lines, stop } = run(process.execPath, [join(WEB, 'example/start.mjs'), ...flags], { env });
  let said = '';
  lines.on('line', (line) => (said += `${line}\n`));
  const [, url, ...relay] = await until(() =>
    said.match(/Play at (\S+).*--connect (\S+) --fingerprint (\S+)/s),
  );
  return { url, relay, stop };
}

function startNative(relay) {
  const { lines, stop } = run(join(programs, 'native-player'), relay);
  const native = { frame: undefined, cues: [], stop };
  lines.on('line', (line) => {
    native.frame = JSON.parse(line);
    native.cues.push(...native.frame.cues);
  });
  return native;
}

/** Runs in the page: the sprite of this name, after the next frame. */
function nextSprite(name) {
  const scene = game.scene.getScene('arena');
  return new Promise((resolve) => {
    scene.events.once('postupdate', () => {
      const { x, y, anims, label } =
        scene.children.list.find((child) => child.name === name && child.visible) ?? {};
      resolve({ x, y, playing: anims?.currentAnim.key, label: label?.text });
    });
  });
}

/** Runs in the page: a remote player's sprite in each frame, until it has been at the circle's top and bottom. */
function watchLap([id, circle]) {
  const [scene, frames] = [game.scene.getScene('arena'), []];
  return new Promise((resolve) => {
    scene.events.on('postupdate', function note(at) {
      const { x, y, flipX, anims } = scene.motion.objectOf(id);
      frames.push({ at, x: x - circle.x, y: y - circle.y, flipX, playing: anims.currentAnim.key });
      if (![1, -1].every((side) => frames.some(({ y }) => side * y > 120))) return;
      scene.events.off('postupdate', note);
      resolve(frames);
    });
  });
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** What is wrong with a lap, if anything. */
function findFault(frames) {
  const errors = frames.map(({ x, y }) => Math.abs(Math.hypot(x, y) - CIRCLE.radius));
  if (median(errors) >= 0.5 || Math.max(...errors) >= 12) return `it is off the circle by ${errors}`;
  // A sprite that moved only when a message came would stand in most frames.
  const speeds = frames.slice(1).map(({ at, x, y }, index) => {
    const last = frames[index];
    const turn = Math.atan2(last.x * y - last.y * x, last.x * x + last.y * y);
    return (turn * CIRCLE.radius * 1000) / (at - last.at);
  });
  if (!(Math.abs(median(speeds) - CIRCLE.speed) <= 40)) return `its speeds are ${speeds}`;
  if (frames.some(({ y, flipX }) => Math.abs(y) > 100 && flipX !== y > 0)) return 'it runs backwards';
  if (frames.some(({ playing }) => playing !== 'walk')) return 'it does not play its walk';
}

/** A busy machine can spoil any one lap, by holding up the sender or the page. A fault of ours spoils them all. */
async function seeCleanLap(page, id) {
  let fault;
  await until(async () => !(fault = findFault(await page.evaluate(watchLap, [id, CIRCLE])))).catch(
    (error) => {
      throw new Error(fault, { cause: error });
    },
  );
}

for (const phaser of [3, 4]) {
  describe(`the example on Phaser ${phaser}`, () => {
    let starting;
    after(async () => (await starting)?.stop());

    for (const [name, transport] of CASES) {
      test(`meets a native player in ${name} over ${transport}`, TIMEOUT, async (context) => {
        const example = await (starting ??= startExample(phaser));
        const browser = (browsers[name] ??= await launch(name));
        const native = startNative(example.relay);
        context.after(() => native.stop());
        // WebSocket is not asked for: the client has to fall back on it.
        const { page, errors } = await open(browser, example.url, (page) =>
          transport === 'websocket'
            ? page.evaluateOnNewDocument(() => delete window.WebTransport)
            : undefined,
        );
        context.after(() => page.close());
        const nativeId = await until(() => native.frame?.id);
        await page.waitForFunction(
          (id) => window.game?.scene.getScene('arena')?.motion?.objectOf(id),
          {},
          nativeId,
        );
        const ours = await page.evaluate(() => ({ id: relay.id, transport: relay.transport }));
        assert.equal(ours.transport, transport);
        assert.equal(await page.evaluate(() => parseInt(window.Phaser.VERSION)), phaser);

        await page.keyboard.down('ArrowLeft');
        await page.waitForFunction(() => game.scene.getScene('arena').hero.x < 350);
        await page.keyboard.up('ArrowLeft');
        await seeCleanLap(page, nativeId);
        assert.equal((await page.evaluate(nextSprite, nativeId)).label, 'native');
        await page.keyboard.press(' ');
        await page.screenshot({ path: join(pictures, `phaser-${phaser}-${name}-${transport}.png`) });

        const hero = await page.evaluate(nextSprite, 'you');
        const isAt = (seen, { x, y }) => seen && Math.hypot(seen.x - x, seen.y - y) < 0.05;
        const seenByNative = () => native.frame.seen.find(({ id }) => id === ours.id);
        await until(() => isAt(seenByNative(), hero) && native.cues.includes('wave'));

        await page.evaluate(() => relay.sendMessage('stop'));
        await until(async () => {
          const sprite = await page.evaluate(nextSprite, nativeId);
          return native.frame.stands && isAt(sprite, native.frame) && sprite.playing === 'idle';
        });

        // A player who stands says nothing, so a new scene can only have them from the client.
        await page.evaluate(async () => {
          const { scene, events } = game.scene.getScene('arena');
          const created = new Promise((resolve) => events.once('create', resolve));
          scene.restart();
          await created;
        });
        await until(async () => isAt(await page.evaluate(nextSprite, nativeId), native.frame));
        await until(() => isAt(seenByNative(), { x: 450, y: 310 }));

        const { stats, sprites } = await page.evaluate(() => ({
          stats: relay.stats(),
          sprites: game.scene
            .getScene('arena')
            .children.list.filter((it) => it.anims && it.visible)
            .map((it) => it.name),
        }));
        assert.equal(sprites.filter((id) => id.startsWith('bot')).length, 3, String(sprites));
        assert.equal(stats.datagramBytesReceived > 0, transport === 'webtransport');
        assert.deepEqual(errors, []);
        await page.evaluate(() => relay.close());
        await until(() => !seenByNative());
      });
    }
  });
}
