// The tarball, as a user with no Rust installs it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { build, createServer } from 'vite';

import { launch, open, serve, WEB } from './rig.mjs';

const project = realpathSync(mkdtempSync(join(tmpdir(), 'motionsync-')));
const write = (name, text) => writeFileSync(join(project, name), text);
const run = (command, ...args) => execFileSync(command, args, { cwd: project, encoding: 'utf8' });

write('package.json', '{ "type": "module" }');
const tarball = run('npm', 'pack', WEB, '--ignore-scripts', '--silent').trim();
run('npm', 'install', '--offline', '--no-audit', '--no-fund', `./${tarball}`);
symlinkSync(join(WEB, 'node_modules/phaser'), join(project, 'node_modules/phaser'), 'junction');

const browser = await launch();
after(() => (rmSync(project, { recursive: true }), browser.close()));

const CORE = `
  const [emitter, players] = [new Emitter(), new RemotePlayers()];
  emitter.record({ x: 120, y: 80 });
  for (const movement of emitter.poll()) players.ingest({ momoId: 'ada', ...movement });
  console.log(players.advance().map(({ id, x, y }) => [id, x, y]).join());`;

const GAME = `
  new Phaser.Game({ type: Phaser.CANVAS, scene: { create() {
    const motion = new MotionSyncPlugin(this);
    motion.show(() => this.add.circle(0, 0, 8), { onUpdate: ({ x, y }) => (document.title = 'at ' + [x, y]) });
    motion.ingest('{"momoId": "ada", "moveList": [{"x": 120, "y": 80}]}');
  } } });`;

async function showsThePlayer(url) {
  const { page, errors } = await open(browser, url);
  await page
    .waitForFunction(() => document.title === 'at 120,80')
    .finally(() => assert.deepEqual(errors, []));
  await page.close();
}

test('it installs nothing else, and runs no script', () => {
  const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json')));
  assert.deepEqual(Object.keys(packages), ['', 'node_modules/motionsync']);
  assert.equal(packages['node_modules/motionsync'].hasInstallScript, undefined);
});

test('in Node, by import and by require', () => {
  write('server.js', `import { Emitter, RemotePlayers } from 'motionsync'; ${CORE}`);
  write('server.cjs', `const { Emitter, RemotePlayers } = require('motionsync'); ${CORE}`);
  for (const file of ['server.js', 'server.cjs']) assert.equal(run(process.execPath, file), 'ada,120,80\n');
  assert.match(run('npm', 'exec', '--offline', '--', 'motionsync-trace', '--help'), /^Usage/);
});

function typeCheck(source, ...options) {
  write('typed.ts', source);
  const strict = '--strict --noEmit --module nodenext --target es2022 --lib es2022,dom'.split(' ');
  const tsc = join(WEB, 'node_modules/typescript/bin/tsc');
  assert.equal(run(process.execPath, tsc, ...strict, ...options, 'typed.ts'), '');
}

test('its types stand alone', () => {
  typeCheck(`
    import { RemotePlayers } from 'motionsync';
    import { followColyseus } from 'motionsync/colyseus';
    import { DebugOverlay } from 'motionsync/debug';
    import { RelayClient } from 'motionsync/relay';
    new DebugOverlay(new RemotePlayers<string, { name: string }>());
    followColyseus(new RemotePlayers(), { sessionId: '', state: {}, onStateChange() {}, onLeave() {} }, 'players');
    new RelayClient('', { room: 1 }).attach(new RemotePlayers({ delay: 150 }));`);
});

test('one import declares `this.motion`, and without it the name is free', () => {
  const imports = "import Phaser from 'phaser'; import { MotionSyncPlugin } from 'motionsync/phaser';";
  const declared = `${imports} import 'motionsync/phaser/scene';
    export class Plain extends Phaser.Scene {
      create() {
        this.motion.leave('ada');
        // @ts-expect-error: it has a real type.
        this.motion.leave();
      }
    }
    export class WithCues extends Phaser.Scene { declare motion: MotionSyncPlugin<string>; }`;
  typeCheck(declared, '--skipLibCheck');
  typeCheck(
    `${imports} export class Own extends Phaser.Scene { private motion?: MotionSyncPlugin; }`,
    '--skipLibCheck',
  );
});

test('from a module script tag', async (context) => {
  const script = `import { MotionSyncPlugin } from './node_modules/motionsync/dist/phaser.js'; ${GAME}`;
  const phaser = '<script src="node_modules/phaser/dist/phaser.min.js"></script>';
  write('plain.html', `${phaser}<script type="module">${script}</script>`);
  const server = await serve(project);
  context.after(server.close);
  await showsThePlayer(`${server.url}/plain.html`);
});

test('from classic script tags', async (context) => {
  const ours = ['motionsync', 'motionsync-relay', 'motionsync-debug'].map(
    (name) => `motionsync/dist/${name}`,
  );
  const tags = ['phaser/dist/phaser', ...ours].map(
    (path) => `<script src="node_modules/${path}.min.js"></script>`,
  );
  const script = `
    const { MotionSyncPlugin, MotionSyncError, RelayClient, RemotePlayers, DebugOverlay } = MotionSync;
    new DebugOverlay(new RemotePlayers());
    try {
      new RelayClient('127.0.0.1:9', { room: {} });
    } catch (error) {
      if (error instanceof MotionSyncError) ${GAME}
    }`;
  write('plain.html', `<body>${tags.join('')}<script>${script}</script>`);
  const server = await serve(project);
  context.after(server.close);
  await showsThePlayer(`${server.url}/plain.html`);
});

test('with Vite and no configuration, served and built', async (context) => {
  write('index.html', '<link rel="icon" href="data:,"><script type="module" src="game.js"></script>');
  write(
    'game.js',
    `import Phaser from 'phaser'; import { MotionSyncPlugin } from 'motionsync/phaser'; ${GAME}`,
  );
  rmSync(join(project, 'plain.html'), { force: true });
  const config = { root: project, configFile: false, logLevel: 'error' };
  const served = await createServer({ ...config, server: { host: '127.0.0.1', port: 0 } });
  context.after(() => served.close());
  await showsThePlayer((await served.listen()).resolvedUrls.local[0]);

  await build(config);
  const built = await serve(join(project, 'dist'));
  context.after(built.close);
  await showsThePlayer(`${built.url}/index.html`);
});
