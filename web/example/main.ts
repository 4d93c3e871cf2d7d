// The example game: a room on the relay that start.mjs runs.

import { MotionSyncPlugin } from 'motionsync/phaser';
import { RelayClient, type RelayConfig } from 'motionsync/relay';
import Phaser from 'phaser';

import { Arena } from './arena.js';

const query = new URLSearchParams(location.search);
const { address, fingerprint } = (await (await fetch('relay.json')).json()) as Record<string, string>;

const relay = new RelayClient(address!, {
  fingerprint,
  name: query.get('name') ?? 'browser',
  transport: query.get('transport') as RelayConfig['transport'],
});

const game = new Phaser.Game({
  width: 980,
  height: 700,
  backgroundColor: '#11151c',
  scale: { mode: Phaser.Scale.FIT, autoCenter: Phaser.Scale.CENTER_BOTH },
  audio: { noAudio: true },
  plugins: { scene: [{ key: 'MotionSync', plugin: MotionSyncPlugin, mapping: 'motion' }] },
  scene: new Arena(relay),
});

// For the browser's console.
Object.assign(window, { game, relay });
