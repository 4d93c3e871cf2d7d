/* global Phaser, MotionSyncPlugin, RemotePlayers, run, stage, stand, watcher */

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';

import { near } from '../node/rig.mjs';
import { launch, open, PHASERS, serve, WEB } from './rig.mjs';

const [browser, server] = await Promise.all([launch(), serve(WEB)]);
after(() => (server.close(), browser.close()));

for (const [version, folder] of PHASERS) {
  describe(`the plugin on Phaser ${version}`, () => {
    let page, errors;
    before(async () => {
      ({ page, errors } = await open(browser, `${server.url}/test/browser/stage.html?phaser=${folder}`));
      await page.waitForFunction(() => window.stage);
      assert.equal(await page.evaluate(() => parseInt(Phaser.VERSION)), version);
    });
    after(() => assert.deepEqual(errors, []));

    test('places, turns and animates in real time, whatever the physics', async () => {
      const seen = await page.evaluate(async () => {
        const { scene, motion, play } = await stage();
        const animation = ({ moving }) => (moving ? 'walk' : 'idle');
        motion.show(() => scene.physics.add.sprite(0, 0, '__WHITE'), { turn: 'flip', animation });
        const look = () => {
          const { x, y, flipX, anims } = motion.objectOf('a');
          return { x, y, flipX, playing: anims.currentAnim.key };
        };
        play(2000, (time) => motion.ingest(run('a', time, -200)));
        const running = look();
        play(3000);
        return { running, standing: look() };
      });
      near(seen.running.x, -378, 5);
      assert.deepEqual({ ...seen.running, x: 0 }, { x: 0, y: 7, flipX: true, playing: 'walk' });
      near(seen.standing.x, -400, 0.01);
      assert.deepEqual({ ...seen.standing, x: 0 }, { x: 0, y: 7, flipX: true, playing: 'idle' });
    });

    test('rotates by angle or by heading, and keeps the heading through a stop', async () => {
      const rotations = await page.evaluate(async () => {
        const found = [];
        for (const turn of [undefined, 'heading', 'none']) {
          const { scene, motion, play } = await stage();
          motion.show(() => scene.add.container(), { turn });
          play(1000, (time) => motion.ingest(run('a', time, -200, { angle: 0.5 })));
          play(3000);
          found.push(Math.abs(motion.objectOf('a').rotation));
        }
        return found;
      });
      [0.5, Math.PI, 0].forEach((wanted, index) => near(rotations[index], wanted, 1e-6));
    });

    test("shows a server's own data, animations and projectiles, and keeps players out of walls", async () => {
      const log = await page.evaluate(async () => {
        const [{ scene, motion, play }, log] = [await stage(), []];
        motion.players.setConfig({ silence: 'stall' });
        motion.show(
          (kind) => (kind === 'projectile' ? scene.add.circle() : scene.add.sprite(0, 0, '__WHITE')),
          {
            onData: (object, data) => log.push(`${object.type} ${data.name}`),
            onLeave: ({ type, x, y, rotation }) => log.push(`${type} ends at ${[x, y, rotation.toFixed(2)]}`),
            constrain: ({ x, y }) => ({ x: Math.min(x, 200), y }),
          },
        );
        play(1000, (time) =>
          motion.set('ada', { x: time / 5, y: 0, animation: 'walk', data: { name: 'Ada' } }),
        );
        motion.launch('shot', { x: 200, y: 0, vx: 0, vy: 500, by: 'ada', data: { name: 'arrow' } });
        motion.hit('shot', { x: 200, y: 50 });
        play(600);
        const { x, anims } = motion.objectOf('ada');
        return [...log, `${Math.round(x)} ${anims.currentAnim.key}`];
      });
      assert.deepEqual(log, ['Sprite Ada', 'Arc arrow', 'Arc ends at 200,50,1.57', '200 walk']);
    });

    test('pools by kind, and hands over joins, cues and leaves', async () => {
      const log = await page.evaluate(async () => {
        const { scene, motion, play } = await stage();
        const log = [];
        const place = (momoId, extra) => motion.ingest({ momoId, moveList: [{ x: 5, y: 6, ...extra }] });
        place('ada', { angle: 1 });
        play(100);
        let made = 0;
        motion.show((kind) => scene.physics.add.image(0, 0, '__WHITE').setName(`${kind}${++made}`), {
          kind: ({ id }) => (id.startsWith('npc') ? 'npc' : 'hero'),
          onJoin: ({ name, x, rotation, visible, body }, { id }) =>
            log.push(`${id} is ${name} ${[x, rotation, visible, body.enable]}`),
          onCue: (object, cue) => log.push(`${object.name} ${cue}`),
          onLeave: (object, { id }) => log.push(`${id} leaves ${object.name}`),
        });
        play(100);
        const first = motion.objectOf('ada');
        motion.cue('ada', 'waves');
        motion.leave('ada');
        play(1000);
        log.push(`pooled ${[first.visible, first.active, first.body.enable]}`);
        ['npc-1', 'bob'].forEach((id) => place(id));
        play(100);
        return log;
      });
      assert.deepEqual(log, [
        'ada is hero1 5,1,true,true',
        'hero1 waves',
        'ada leaves hero1',
        'pooled false,false,false',
        'npc-1 is npc2 5,0,true,true',
        'bob is hero1 5,0,true,true',
      ]);
    });

    test('takes a pooled Matter body out of the world', async () => {
      const bodies = await page.evaluate(async () => {
        const { scene, motion, play } = await stage(undefined, { physics: { default: 'matter' } });
        motion.show(() => scene.matter.add.image(0, 0, '__WHITE', null, { isStatic: true }));
        return ['a', undefined, 'b'].map((momoId) => {
          if (momoId) motion.ingest({ momoId, moveList: [{ x: momoId.charCodeAt(0), y: 0 }] });
          else motion.leave('a');
          play(1000);
          return scene.matter.world.getAllBodies().map((body) => body.position.x);
        });
      });
      assert.deepEqual(bodies, [[97], [], [98]]);
    });

    test('is right in the first frame after a hidden tab, and was heard to stop in it', async () => {
      const { x, sent } = await page.evaluate(async () => {
        const { scene, motion, play } = await stage();
        const [hero, sent] = [scene.add.image(0, 0, '__WHITE'), []];
        scene.events.on('update', () => (hero.x += 4));
        motion.show(() => scene.add.image(0, 0, '__WHITE'));
        motion.report(hero, (movement) => sent.push(movement));
        const receive = (time) => motion.ingest(run('a', time));
        play(2060, receive);
        play(60_000, receive, { isHidden: true });
        const whileHidden = [...sent];
        play(20, receive);
        return { x: motion.objectOf('a').x, sent: whileHidden };
      });
      near(x, (62_080 - 110) * 0.2, 10);
      assert.deepEqual(
        sent.at(-1).moveList.map((point) => point.x),
        [412, 412],
      );
      assert.ok(sent.length < 28, `${sent.length} messages`);
    });

    test('reports a move in a frame that began before the last report', async () => {
      const x = await page.evaluate(async () => {
        const { scene, motion, play, game } = await stage();
        const [hero, sent] = [scene.add.image(0, 0, '__WHITE'), []];
        motion.report(hero, (movement) => sent.push(movement));
        play(1000);
        play(1000, undefined, { isHidden: true });
        hero.x = 30;
        game.step(performance.now() - 10, 16);
        play(1000);
        return sent.at(-1).moveList.at(-1).x;
      });
      assert.equal(x, 30);
    });

    test('waits for a WebSocket to open, and then says where the player is', async () => {
      const sent = await page.evaluate(async () => {
        const { scene, motion, play } = await stage();
        const [hero, sent] = [scene.add.image(0, 0, '__WHITE'), []];
        const socket = { readyState: WebSocket.CONNECTING, send: (text) => sent.push(text) };
        motion.report(hero, socket);
        play(1000);
        hero.x = 30;
        play(1000);
        socket.readyState = WebSocket.OPEN;
        play(20);
        return sent;
      });
      assert.deepEqual(
        sent.map((text) => JSON.parse(text).moveList),
        [[{ x: 30, y: 0, offsetMs: 0 }]],
      );
      assert.ok(JSON.parse(sent[0]).moveInfo.forecast.durationMs > 0);
    });

    test('reports the local player, with teleports, and goes on counting in the next scene', async () => {
      const sent = await page.evaluate(async () => {
        const sent = [];
        let hero, local;
        const { scene, play } = await stage(function () {
          hero = this.add.image(1, 2, '__WHITE');
          local = this.motion.report(hero, (movement) => sent.push(movement), { pacing: 'steady' });
        });
        play(1000);
        hero.setPosition(500, 2).setRotation(1);
        local.teleport();
        play(1000);
        scene.scene.restart();
        play(1000);
        hero.setX(50).destroy();
        play(20);
        hero.x = 90;
        play(1000);
        return sent.map(({ moveInfo: { seq, teleports }, moveList }) => {
          return [seq, teleports, moveList.at(-1).x, moveList[0].angle];
        });
      });
      const firsts = sent.filter(([, teleports], index) => index === 0 || teleports !== sent[index - 1][1]);
      assert.deepEqual(firsts, [
        [1, undefined, 1, undefined],
        [4, 1, 500, 1],
        [7, 2, 1, 0],
      ]);
      assert.deepEqual(sent.slice(9), [[10, 2, 50, 0]], 'where it was destroyed is the last report');
    });

    test('leaves nothing behind when the scene stops, registered or made by the scene', async () => {
      const results = await page.evaluate(async () => {
        const results = [];
        for (const isRegistered of [true, false]) {
          const objects = [];
          let motion;
          const { scene, play, timers } = await stage(function () {
            motion = isRegistered ? this.motion : new MotionSyncPlugin(this);
            motion.show(() => objects[objects.push(this.make.image({ key: '__WHITE' }, false)) - 1]);
            motion.ingest(run('a', 100));
          });
          const events = ['preupdate', 'postupdate', 'shutdown', 'destroy'];
          const count = () => `${timers.size} ${events.map((name) => scene.events.listenerCount(name))}`;
          play(100);
          const [before, running] = [count(), timers.size];
          for (let round = 0; round < 3; round++) {
            scene.scene.restart();
            play(100);
          }
          const isSteady = count() === before;
          scene.scene.stop();
          play(100);
          const alive = objects.filter((object) => object.scene).length;
          results.push([
            isSteady,
            objects.length,
            alive,
            motion.ingest(run('a', 200)),
            running - timers.size,
          ]);
        }
        return results;
      });
      assert.deepEqual(results, Array(2).fill([true, 4, 0, 'absent', 1]));
    });

    test('sends a steady walk, whatever the rates of the display and of Arcade physics', async () => {
      const results = await page.evaluate(async () => {
        const results = [];
        for (const rates of ['144/60', '75/60', '50/60', '240/60', '120/30', '60/120', '60/50']) {
          const [hz, fps] = rates.split('/').map(Number);
          const { scene, motion, playAt } = await stage(undefined, {
            physics: { default: 'arcade', arcade: { fps } },
          });
          const [{ socket, look }, points, speeds] = [watcher(), [], []];
          motion.report(scene.physics.add.image(0, 0, '__WHITE').setVelocityX(300), (movement) => {
            points.push(movement.moveList.length);
            socket.send(JSON.stringify(movement));
          });
          playAt(hz, 2000, look);
          let { x } = look();
          playAt(hz, 2000, () => speeds.push((-x + (x = look().x)) * hz));
          const error = Math.max(...speeds.map((speed) => Math.abs(speed / 300 - 1)));
          results.push({ rates, error, points: Math.max(...points.slice(10)) });
        }
        return results;
      });
      for (const result of results)
        assert.ok(result.error < 0.05 && result.points === 2, JSON.stringify(result));
    });

    test('shows others the hero of whichever scene is running', async () => {
      const seen = await page.evaluate(async () => {
        // How to go from scene A to scene B, and how to come back.
        const ways = {
          switch: [(a) => a.switch('b'), (a, b) => b.switch('play')],
          pause: [(a) => a.pause().run('b'), (a, b) => b.stop().resume('play')],
          sleep: [(a) => a.run('b').sleep(), (a, b) => b.wake('play').sleep()],
          start: [(a) => a.start('b'), (a, b) => b.start('play')],
          overlap: [
            (a, b, play) => (a.run('b'), play(100), a.sleep()),
            (a, b, play) => (a.wake(), play(100), b.sleep()),
          ],
        };
        const seen = {};
        for (const [name, moves] of Object.entries(ways)) {
          const { socket, look } = watcher();
          const heroAt = (x) =>
            function () {
              this.hero = this.add.image(x, 0, '__WHITE');
              this.motion.report(this.hero, (movement) => socket.send(JSON.stringify(movement)));
            };
          const { scene, game, play } = await stage(heroAt(100));
          const other = game.scene.add('b', { create: heroAt(900) });
          seen[name] = [...moves, ...moves].map((move, index) => {
            // The hero who is left behind was still moving, and their stop must not win.
            const { hero } = index % 2 ? other : scene;
            play(400, () => (look(), (hero.y += 10)));
            move(scene.scene, other.scene, (millis) => play(millis, look));
            play(1500, look);
            return look().x;
          });
        }
        return seen;
      });
      for (const [name, xs] of Object.entries(seen)) assert.deepEqual(xs, [900, 100, 900, 100], name);
    });

    test('keeps standing players and the settings through a restart, but not through a stop', async () => {
      const results = await page.evaluate(async () => {
        const results = [];
        for (const isRegistered of [true, false]) {
          const socket = { readyState: WebSocket.OPEN, send() {} };
          let motion;
          const { scene, play } = await stage(function () {
            motion = isRegistered ? this.motion : new MotionSyncPlugin(this);
            motion.show(() => this.add.image(0, 0, '__WHITE'));
            motion.report({ x: 0, y: 0 }, socket);
          });
          const after = (change) => {
            ['ada', 'bob'].forEach((id) => (motion.join(id), motion.ingest(stand(id, 5))));
            motion.players.setConfig({ delay: 50 });
            play(200);
            change();
            play(1000);
            return [motion.objectOf('ada')?.x, motion.objectOf('bob')?.x, motion.players.config.delay].join();
          };
          results.push([
            after(() => scene.scene.restart()),
            after(() => {
              scene.events.once('start', () => motion.leave('bob'));
              scene.scene.restart();
            }),
            after(() => (scene.scene.stop(), play(100), scene.scene.start())),
            after(() => ((socket.readyState = WebSocket.CLOSING), scene.scene.restart())),
          ]);
        }
        return results;
      });
      assert.deepEqual(results, Array(2).fill(['5,5,50', '5,,50', ',,', ',,50']));
    });

    test("shares the game's own players among scenes that run, sleep and stop", async () => {
      const log = await page.evaluate(async () => {
        const [players, log] = [new RemotePlayers(), []];
        function create() {
          const note = (text) => log.push(`${this.scene.key}: ${text}`);
          this.motion.players = players;
          this.motion.show(() => this.add.image(0, 0, '__WHITE'), {
            onJoin: ({ x }, { id }) => note(`${id} at ${x}`),
            onCue: (object, cue) => note(cue),
            onLeave: (object, { id }) => note(`${id} leaves`),
          });
        }
        const { scene, game, play } = await stage(create);
        game.scene.add('map', { create });
        const steps = [
          () => players.ingest(stand('ada', 5)),
          () => scene.scene.launch('map'),
          () => players.cue('ada', 'waves'),
          () => (scene.scene.sleep(), players.leave('ada'), players.ingest(stand('bob', 7))),
          () => scene.scene.stop('map').wake(),
        ];
        for (const step of steps) {
          const from = log.length;
          step();
          play(1000);
          log.push(...log.splice(from).sort());
        }
        return log;
      });
      assert.deepEqual(log, [
        ...['play: ada at 5', 'map: ada at 5', 'map: waves', 'play: waves'],
        ...['map: ada leaves', 'map: bob at 7', 'play: ada leaves', 'play: bob at 7'],
      ]);
    });

    test('holds a body in place against gravity, whenever the game adds it', async () => {
      const ys = await page.evaluate(async () => {
        const ys = [];
        for (const when of ['onJoin', 'onUpdate', 'later']) {
          for (const physics of ['arcade', 'matter']) {
            const config = { physics: { default: physics, [physics]: { gravity: { y: 500 } } } };
            const { scene, motion, play } = await stage(undefined, config);
            const addBody = (object) =>
              object.body ?? (scene.physics?.add.existing(object) || scene.matter.add.gameObject(object));
            motion.show(() => scene.add.image(0, 0, '__WHITE'), when === 'later' ? {} : { [when]: addBody });
            motion.ingest(stand('ada', 5));
            play(100);
            addBody(motion.objectOf('ada'));
            play(1000);
            ys.push(motion.objectOf('ada').y);
          }
        }
        return ys;
      });
      assert.deepEqual(ys, Array(6).fill(6));
    });

    test('flips containers, shapes and Spine objects, and leaves their hitboxes in place', async () => {
      const results = await page.evaluate(async () => {
        const makers = [
          (add) => add.container().setSize(40, 60).setScale(2),
          (add) => add.container(),
          (add) => add.rectangle(0, 0, 40, 60).setOrigin(0.25),
          // As a Spine object, it has a `skeleton`, and is drawn without regard to `flipX`.
          (add) => Object.assign(add.image(0, 0, '__WHITE'), { skeleton: {} }),
        ];
        const results = [];
        for (const [make, isResized] of makers.flatMap((make) => [true, false].map((is) => [make, is]))) {
          const { scene, motion, play } = await stage();
          const onJoin = (object) => {
            const { body } = scene.physics.add.existing(object);
            if (isResized) body.setSize(20, 30).setOffset(3, 0);
          };
          const show = () => motion.show(() => make(scene.add), { turn: 'flip', onJoin });
          const looks = [-200, 200, -200].map((speed, index) => {
            // The player already faces their way when they get an object, and so a body.
            play(1000, (time) => motion.ingest(run(index, time, speed)));
            if (index === 0) show();
            play(100);
            const { x, scaleX, flipX, body } = motion.objectOf(index);
            const hitbox = [body.left, body.right].map((edge) => Math.round(edge - x));
            const look = { side: Math.sign(scaleX) * (flipX ? NaN : 1), hitbox };
            motion.leave(index);
            play(1000);
            return look;
          });
          results.push(looks);
        }
        return results;
      });
      for (const looks of results) {
        assert.deepEqual(
          looks,
          [-1, 1, -1].map((side) => ({ side, hitbox: looks[1].hitbox })),
        );
      }
      assert.deepEqual(results[0][0].hitbox, [2 * (3 - 20), 2 * 3]);
      assert.ok(
        results.every(
          ([
            {
              hitbox: [left, right],
            },
          ]) => left < right,
        ),
      );
    });

    test('takes settings in its constructor, and the arguments of the core in ingest', async () => {
      const found = await page.evaluate(async () => {
        const { scene, play } = await stage();
        const motion = new MotionSyncPlugin(scene, { speedPxPerSecond: 600 });
        motion.show(() => scene.add.image(0, 0, '__WHITE'));
        motion.ingest(stand('ada', 0));
        play(2000);
        motion.ingest(stand('ada', 6000), undefined, { allowHardSnap: false });
        play(1000);
        return { x: motion.objectOf('ada').x, snaps: motion.players.stats().snaps };
      });
      near(found.x, 600, 30);
      assert.equal(found.snaps, 0);
    });

    test('names the usual mistakes', async () => {
      const messages = await page.evaluate(async () => {
        const { scene, motion, play } = await stage();
        const calls = [
          () => new MotionSyncPlugin(scene, { speed: 600 }),
          () => (motion.players = {}),
          () => motion.show(() => {}, { animations: () => 'walk' }),
          () => motion.report({ x: 0, y: 0 }, { send() {} }),
          () => (motion.show(() => {}), motion.ingest(run('a', 100)), play(100)),
        ];
        return calls.map((call) => {
          try {
            return call();
          } catch (error) {
            return error.message;
          }
        });
      });
      [
        /nearest is `speedPxPerSecond`/,
        /a RemotePlayers/,
        /nearest is `animation`/,
        /a WebSocket, a relay client/,
        /must return a game object/,
      ].forEach((pattern, index) => assert.match(messages[index], pattern));
    });
  });
}
