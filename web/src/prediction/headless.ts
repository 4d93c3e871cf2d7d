// A real Phaser scene in Node, without jsdom or a canvas, for a server that runs the Arcade step.

import type Phaser from 'phaser';

import { MotionSyncError } from '../error.js';
import { checkOptions } from '../options.js';

export interface HeadlessOptions {
  /** The game's size, which is the world's bounds unless `arcade` sets them. */
  width?: number;
  height?: number;
  /** The same as the game's `physics.arcade`. */
  arcade?: Phaser.Types.Physics.Arcade.ArcadeWorldConfig;
  /** Each texture's width and height, by its key. For a sprite sheet, give those of one frame. */
  textures?: Record<string, readonly [width: number, height: number]>;
  /** Each Tiled map's parsed JSON, by its key, for `scene.make.tilemap({ key })`. */
  tilemaps?: Record<string, object>;
  /** The name of the Phaser package, if it is installed under another. */
  phaser?: string;
}

/** The parts of Node that this needs. An `import` of them would break a browser's bundle. */
interface NodeModules {
  fs: { readFileSync(path: string, encoding: 'utf8'): string };
  module: { createRequire(from: string): { resolve(name: string): string } };
  vm: { compileFunction(code: string, names: string[], options: object): (...values: unknown[]) => void };
}
declare const process: {
  cwd(): string;
  getBuiltinModule<K extends keyof NodeModules>(id: K): NodeModules[K];
};

const loaded = new Map<string, typeof Phaser>();

/**
 * Starts the Phaser that the game has installed, and gives a scene with Arcade physics. Build the level in it
 * with the same code as in the browser. It draws nothing, runs no frames, and sets no global variable.
 */
export async function headlessScene(options: HeadlessOptions = {}): Promise<Phaser.Scene> {
  const known = { width: 'number', height: 'number', phaser: 'string' } as const;
  checkOptions(options, { ...known, arcade: 'any', textures: 'any', tilemaps: 'any' });
  const { width, height, arcade, textures = {}, tilemaps = {}, phaser = 'phaser' } = options;
  const { Game, HEADLESS, Tilemaps } = loaded.get(phaser) ?? load(phaser);
  const scene = await new Promise<Phaser.Scene>((resolve) => {
    new Game({
      type: HEADLESS,
      width,
      height,
      banner: false,
      autoFocus: false,
      audio: { noAudio: true },
      physics: { default: 'arcade', arcade: { ...arcade, debug: false } },
      scene: {
        create(this: Phaser.Scene) {
          resolve(this);
        },
      },
    });
  });
  for (const [key, [width, height]] of Object.entries(textures))
    scene.textures.addImage(key, { width, height } as HTMLImageElement);
  for (const [key, data] of Object.entries(tilemaps))
    scene.cache.tilemap.add(key, { format: Tilemaps.Formats.TILED_JSON, data });
  return scene;
}

/** Phaser's bundle gets the browser's objects as arguments, so the rest of the server never sees them. */
function load(name: string): typeof Phaser {
  if (typeof process === 'undefined' || !process.getBuiltinModule)
    throw new MotionSyncError('UNSUPPORTED', 'headlessScene() needs Node. In a browser, use your own scene');
  const filename = findPackage(name).replace(/package\.json$/, 'dist/phaser.js');
  const code = process.getBuiltinModule('fs').readFileSync(filename, 'utf8');
  const module = { exports: {} as typeof Phaser };
  const scope = { module, exports: {}, ...emptyBrowser() };
  const run = process.getBuiltinModule('vm').compileFunction(code, Object.keys(scope), { filename });
  run(...Object.values(scope));
  loaded.set(name, module.exports);
  return module.exports;
}

function findPackage(name: string): string {
  for (const from of [import.meta.url, `${process.cwd()}/`]) {
    try {
      return process.getBuiltinModule('module').createRequire(from).resolve(`${name}/package.json`);
    } catch {
      // A linked or bundled copy of this package does not have the game's packages beside it.
    }
  }
  throw new MotionSyncError('UNSUPPORTED', `headlessScene() needs the package \`${name}\`: install it`);
}

/** As much of a browser as Phaser touches while it starts. */
function emptyBrowser(): Record<string, unknown> {
  const nothing = (): void => {};
  const pixel = (): object => ({ data: [0, 0, 0, 0] });
  const context = new Proxy({}, { get: (_, key) => (String(key).endsWith('ImageData') ? pixel : nothing) });
  const element = (): object => ({
    style: {},
    addEventListener: nothing,
    removeEventListener: nothing,
    appendChild: nothing,
    getContext: (kind: string) => (kind === '2d' ? context : null),
    getBoundingClientRect: () => ({ x: 0, y: 0, left: 0, top: 0, width: 0, height: 0 }),
  });
  const page = {
    readyState: 'complete',
    createElement: element,
    documentElement: element(),
    body: element(),
  };
  const window = {
    document: { ...element(), ...page },
    navigator: { userAgent: '', appVersion: '' },
    screen: {},
    performance,
    addEventListener: nothing,
    removeEventListener: nothing,
    requestAnimationFrame: nothing,
    cancelAnimationFrame: nothing,
    CanvasRenderingContext2D: class {},
    HTMLCanvasElement: class {},
    HTMLVideoElement: class {},
    // Phaser waits for its built-in textures. The largest is the one for a missing image.
    Image: class {
      width = 32;
      height = 32;
      onload = nothing;
      set src(_: string) {
        queueMicrotask(() => this.onload());
      }
    },
  };
  return { ...window, window, globalThis: window };
}
