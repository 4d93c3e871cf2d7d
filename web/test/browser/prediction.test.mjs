/* global game, stage */

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { arcade, headlessScene } from 'motionsync/prediction/arcade';

import { startPlatformer } from '../../platformer/serve.mjs';
import { ARCADE, control, level, script, TEXTURES, TILEMAPS } from './arcade-level.mjs';
import { launch, open, PHASERS, serve, until, WEB } from './rig.mjs';

const [browser, server] = await Promise.all([launch(), serve(WEB)]);
after(() => (server.close(), browser.close()));

/** In the page: a scene with the level, whose hero is predicted over a socket that the test holds. */
async function predicted(inputs) {
  const { Predictor } = await import('../../dist/prediction.js');
  const { arcade } = await import('../../dist/prediction-arcade.js');
  const { ARCADE, control, level, TEXTURES, TILEMAPS } = await import('./arcade-level.mjs');
  const staged = await stage(undefined, { physics: { default: 'arcade', arcade: ARCADE } });
  const { scene, motion } = staged;
  for (const [key, size] of Object.entries(TEXTURES)) scene.textures.createCanvas(key, ...size);
  scene.cache.tilemap.add('level', { format: 1, data: TILEMAPS.level });
  const { hero, walls } = level(scene);

  const states = [];
  const move = arcade(hero, walls, control);
  const rules = { state: { x: 100, y: 40, vx: 0, vy: 0 }, neutral: { run: 0, jump: false }, step: move };
  const step = (state, ...rest) => (move(state, ...rest), states.push({ ...state }));
  const openSocket = () => {
    const sent = [];
    return Object.assign(new EventTarget(), { readyState: 1, sent, send: (packet) => sent.push(packet) });
  };
  const me = new Predictor({ ...rules, step, input: () => inputs[states.length] });
  const socket = openSocket();
  motion.predict(hero, socket, me);
  return { ...staged, hero, me, rules, socket, openSocket, states };
}

for (const [version, folder] of PHASERS) {
  describe(`prediction on Phaser ${version}`, () => {
    let page, errors;
    before(async () => {
      ({ page, errors } = await open(browser, `${server.url}/test/browser/stage.html?phaser=${folder}`));
      await page.waitForFunction(() => window.stage);
      await page.addScriptTag({ content: `${predicted}` });
    });
    after(async () => (await page.close(), assert.deepEqual(errors, [])));

    test("the browser's steps are exactly the Node server's, while Phaser's own loop runs", async () => {
      const inputs = script(600);
      const states = await page.evaluate(async (inputs) => {
        const { Authority } = await import('../../dist/prediction.js');
        const { scene, hero, me, rules, socket, playAt, states } = await window.predicted(inputs);
        const player = new Authority(rules);
        // A game's overlaps with coins go on working.
        const coin = scene.physics.add.existing(scene.add.zone(200, 100, 20, 200), true);
        scene.physics.add.overlap(hero, coin, () => coin.destroy());
        playAt(144, 9000, (now) => {
          socket.sent.splice(0).forEach((packet) => player.receive(packet));
          player.advance(now);
          for (const data of player.poll()) socket.dispatchEvent(new MessageEvent('message', { data }));
        });
        if (me.stats().corrections > 0 || coin.scene) throw new Error('it was corrected, or missed the coin');
        return JSON.stringify(states);
      }, inputs);

      const scene = await headlessScene({
        arcade: ARCADE,
        textures: TEXTURES,
        tilemaps: TILEMAPS,
        phaser: folder,
      });
      const { hero, walls } = level(scene);
      const [step, state] = [arcade(hero, walls, control), { x: 100, y: 40, vx: 0, vy: 0 }];
      const expected = inputs
        .slice(0, 540)
        .map((input) => (step(state, input, { dt: 1 / 60 }), { ...state }));
      assert.deepEqual(JSON.parse(states).slice(0, 540), JSON.parse(JSON.stringify(expected)));
    });

    test('the hero moves on every frame, changes sockets, and stops with its scene', async () => {
      const seen = await page.evaluate(async () => {
        const { scene, motion, hero, me, socket, openSocket, play, playAt } = await window.predicted([]);
        const heights = [];
        playAt(144, 200, () => heights.push(hero.y));
        const next = openSocket();
        motion.predict(hero, next, me);
        socket.sent.length = 0;
        play(200);
        scene.scene.stop();
        play(20);
        const sentToNext = next.sent.splice(0).length;
        play(200);
        return { heights, sent: [socket.sent.length, sentToNext > 0, next.sent.length] };
      });
      assert.ok(seen.heights.every((y, frame) => y > (seen.heights[frame - 1] ?? 40)));
      assert.deepEqual(seen.sent, [0, true, 0]);
    });
  });
}

test('the platformer: a jump, a shot that is judged by rewind, a knock-back and a respawn', async (context) => {
  const { url, room, stop } = await startPlatformer({ phaser: 4, port: 0, roundTripMs: 150, hasBot: false });
  context.after(stop);
  const { page, errors } = await open(browser, url);
  const truth = (await until(() => room.players.get('player-1'))).authority;
  const scene = (look) => page.evaluate(`(${look})(game.scene.scenes[0])`);
  await until(() => truth.stats().inputsRun > 0);

  await page.keyboard.down('ArrowUp');
  await until(() => truth.state.y < 400);
  await page.keyboard.up('ArrowUp');

  room.join('target', () => {}, 300);
  const target = room.players.get('target').authority;
  await until(() => scene(({ motion }) => Boolean(motion.objectOf('target'))));
  await page.keyboard.down(' ');
  await until(() => target.state.x > 340);
  await page.keyboard.up(' ');
  await until(() => scene(({ hits, motion }) => hits > 0 && motion.objectOf('target').x > 340));

  truth.teleport({ x: 752, y: 450 });
  await until(() => truth.state.x === 200 && truth.state.onFloor);
  await page.waitForFunction((y) => game.scene.scenes[0].me.state.y === y, {}, truth.state.y);
  await page.close();
  assert.deepEqual(errors, []);
});
