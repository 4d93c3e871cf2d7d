// The example game in each browser, in one room with a native player and bots.

/* global game, relay */

import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';

import { buildPrograms, launch as run } from '../../example/servers.mjs';
import { targetFolder } from '../../scripts/cargo.mjs';
import { near } from '../node/rig.mjs';
import { BROWSERS, launch, open, until, WEB } from './rig.mjs';

/** The native player's way. */
const CIRCLE = { x: 300, y: 300, radius: 150, speed: 200 };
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

/** Runs in the page: where the sprite of this name is, in each frame of some time. */
function watchSprite([name, millis]) {
  const [scene, frames] = [game.scene.getScene('arena'), []];
  return new Promise((resolve) => {
    scene.events.on('postupdate', function note() {
      const sprite = scene.children.list.find((child) => child.name === name && child.visible);
      const { x, y, flipX, anims } = sprite ?? {};
      frames.push({ at: performance.now(), x, y, flipX, playing: anims?.currentAnim.key });
      if (frames.at(-1).at - frames[0].at < millis) return;
      scene.events.off('postupdate', note);
      resolve(frames);
    });
  });
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function checkRunsTheCircle(frames) {
  assert.ok(frames.length >= 8, `${frames.length} frames`);
  const around = frames.map(({ x, y }) => [x - CIRCLE.x, y - CIRCLE.y]);
  const errors = around.map((spot) => Math.abs(Math.hypot(...spot) - CIRCLE.radius));
  // A busy machine holds up a message now and then, and the sprite then runs on along the tangent.
  assert.ok(median(errors) < 0.5 && Math.max(...errors) < 12, `off the circle by ${errors}`);
  const turns = around.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = around[index];
    return Math.atan2(lastX * y - lastY * x, lastX * x + lastY * y);
  });
  const seconds = (frames.at(-1).at - frames[0].at) / 1000;
  near((turns.reduce((sum, turn) => sum + turn) * CIRCLE.radius) / seconds, CIRCLE.speed, 40);
  assert.ok(median(turns) > 0, 'it moves only when a message comes');
  const clear = frames.filter(({ y }) => Math.abs(y - CIRCLE.y) > 130);
  assert.ok(
    clear.every(({ y, flipX }) => flipX === y > CIRCLE.y),
    'it faces the way that it runs',
  );
  assert.ok(frames.filter(({ playing }) => playing === 'walk').length > 0.8 * frames.length);
}

for (const phaser of [3, 4]) {
  describe(`the example on Phaser ${phaser}`, () => {
    let starting;
    after(async () => (await starting)?.stop());

    for (const [name, transport] of CASES) {
      test(`shares a room with a native player in ${name} over ${transport}`, async (context) => {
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
        checkRunsTheCircle(await page.evaluate(watchSprite, [nativeId, 2000]));
        await page.keyboard.press(' ');
        await page.screenshot({ path: join(pictures, `phaser-${phaser}-${name}-${transport}.png`) });

        const [hero] = await page.evaluate(watchSprite, ['you', 0]);
        const isAt = (seen, { x, y }) => seen && Math.hypot(seen.x - x, seen.y - y) < 0.05;
        const seenByNative = () => native.frame.seen.find(({ id }) => id === ours.id);
        await until(() => isAt(seenByNative(), hero) && native.cues.includes('wave'));

        await page.evaluate(() => relay.sendMessage('stop'));
        await until(async () => {
          const [sprite] = await page.evaluate(watchSprite, [nativeId, 0]);
          return native.frame.stands && isAt(sprite, native.frame) && sprite.playing === 'idle';
        });

        // A player who stands says nothing, so a new scene can only have them from the client.
        await page.evaluate(() => void game.scene.getScene('arena').scene.restart());
        await page.evaluate(watchSprite, [nativeId, 100]);
        assert.ok(isAt((await page.evaluate(watchSprite, [nativeId, 0]))[0], native.frame));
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
