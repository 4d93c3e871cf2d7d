// The example game: a room on the relay that start.mjs runs.

import { MotionSyncPlugin } from 'motionsync/phaser';
import { RelayClient, type RelayConfig } from 'motionsync/relay';
import Phaser from 'phaser';

import { Arena } from './arena.js';
import { SCREEN } from './art.js';

const query = new URLSearchParams(location.search);
const { address, fingerprint } = (await (await fetch('relay.json')).json()) as Record<string, string>;

const relay = new RelayClient(address!, {
  fingerprint,
  name: query.get('name') ?? 'browser',
  transport: query.get('transport') as RelayConfig['transport'],
});

const game = new Phaser.Game({
  ...SCREEN,
  plugins: { scene: [{ key: 'MotionSync', plugin: MotionSyncPlugin, mapping: 'motion' }] },
  scene: new Arena(relay),
});

// For the browser's console.
Object.assign(window, { game, relay });
