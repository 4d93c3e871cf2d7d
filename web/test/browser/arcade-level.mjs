// A level with each kind of wall, which the tests build both in a browser and in Node.

export const ARCADE = { gravity: { x: 0, y: 900 } };
export const TEXTURES = { hero: [20, 28], tiles: [32, 32] };

const ROWS = ['1000000000', '1000000000', '1000110000', '1000000000', '1000000000', '1111111111'];
const SIZE = { width: 10, height: 6, tilewidth: 32, tileheight: 32 };
const TILESET = { ...SIZE, name: 'tiles', firstgid: 1, image: 'tiles.png', imagewidth: 32, imageheight: 32 };
const LAYER = {
  ...SIZE,
  type: 'tilelayer',
  name: 'ground',
  x: 0,
  y: 0,
  data: [...ROWS.join('')].map(Number),
};
export const TILEMAPS = {
  level: { ...SIZE, orientation: 'orthogonal', tilesets: [TILESET], layers: [LAYER] },
};

export function level(scene) {
  const map = scene.make.tilemap({ key: 'level' });
  const ground = map.createLayer('ground', map.addTilesetImage('tiles')).setCollision(1);
  const crates = scene.physics.add.staticGroup();
  crates.create(240, 144, 'tiles');
  const post = scene.physics.add.existing(scene.add.rectangle(70, 150, 10, 20), true);
  scene.physics.world.setBounds(0, 0, 320, 192);
  const hero = scene.physics.add.sprite(100, 40, 'hero').setCollideWorldBounds(true).setDragX(500);
  hero.setMaxVelocity(220, 600).setBounce(0.1, 0).body.setSize(14, 25).setOffset(2, 3);
  return { hero, walls: [ground, crates, post] };
}

export function control(body, { run, jump }) {
  body.setAccelerationX(run * 1500);
  if (jump && body.blocked.down) body.setVelocityY(-380);
}

/** Runs from side to side, with pauses and jumps. */
export function script(steps) {
  const run = (step) => Math.round(1.4 * Math.sin(step / 45) * Math.cos(step / 7) ** 2);
  return Array.from({ length: steps }, (_, step) => ({ run: run(step) + 0, jump: step % 67 < 9 }));
}
