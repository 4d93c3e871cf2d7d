import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import { arcade, headlessScene } from 'motionsync/prediction/arcade';

import { control, ARCADE, level, script, TEXTURES, TILEMAPS } from '../browser/arcade-level.mjs';
import { near, refuses } from './rig.mjs';

const START = { x: 100, y: 40, vx: 0, vy: 0 };
const FIELDS = ['x', 'y', 'vx', 'vy'];

for (const phaser of ['phaser3', 'phaser']) {
  describe(`the Arcade step on a server, with ${phaser}`, () => {
    const build = async () => {
      const options = { width: 320, height: 192, arcade: ARCADE, textures: TEXTURES, tilemaps: TILEMAPS };
      const scene = await headlessScene({ ...options, phaser });
      return { scene, ...level(scene) };
    };

    test("moves a body as Phaser's own loop does, at either step rate", async () => {
      for (const parts of [1, 2]) {
        const [own, ours] = [await build(), await build()];
        for (const wall of own.walls) own.scene.physics.add.collider(own.hero, wall);
        const [step, state, contacts] = [arcade(ours.hero, ours.walls, control), { ...START }, new Set()];
        for (const input of script(900)) {
          control(own.hero.body, input);
          for (let part = 0; part < parts; part++) own.scene.physics.world.singleStep();
          step(state, input, { dt: parts / 60 });
          const { x, y, body } = own.hero;
          [x, y, body.velocity.x, body.velocity.y].forEach((it, at) => near(state[FIELDS[at]], it, 1e-9));
          contacts.add(state.contacts);
        }
        assert.ok(contacts.size >= 6, `only the contacts ${[...contacts]} were met`);
      }
    });

    test('depends on nothing but the state, so one hero serves many players and replays', async () => {
      const { hero, walls } = await build();
      const [step, inputs, states] = [arcade(hero, walls, control), script(600), [START]];
      const after = (index) => {
        const state = { ...states[index] };
        step(state, inputs[index], { dt: 1 / 60 });
        return state;
      };
      inputs.forEach((_, index) => states.push(after(index)));
      for (let turn = 0; turn < 600; turn++)
        assert.deepEqual(after((turn * 7) % 600), states[((turn * 7) % 600) + 1]);
      assert.deepEqual([hero.x, hero.y], [100, 40]);
    });

    test('turns a body whose state has an angle', async () => {
      const { scene, hero } = await build();
      const ship = (body) => {
        body.setAllowGravity(false).setAngularVelocity(90);
        scene.physics.velocityFromAngle(body.rotation, 30, body.velocity);
      };
      const [step, state] = [arcade(hero, [], ship), { ...START, angle: 0 }];
      for (let count = 0; count < 60; count++) step(state, {}, { dt: 1 / 60 });
      near(state.angle, Math.PI / 2, 1e-9);
      near(state.vy, 30, 0.1);
    });
  });
}

test('a headless scene leaves no browser in the globals, and names what is missing', async () => {
  const scene = await headlessScene();
  assert.ok(['window', 'document', 'Phaser'].every((name) => !(name in globalThis)));
  refuses(() => arcade(scene.physics.add.staticImage(0, 0, 'none'), [], control), 'WRONG_TYPE', /dynamic/);
  await assert.rejects(headlessScene({ phaser: 'no-such-phaser' }), /needs the package `no-such-phaser`/);
});
