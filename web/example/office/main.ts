// Starts one of the office examples. With ?debug in the address, it adds Motion Sync's overlay.

import type {} from 'motionsync/phaser/scene';
import Phaser from 'phaser';

import { SCREEN } from '../art.js';
import { ColyseusOffice } from '../colyseus/game.js';
import { SocketIoOffice } from '../socketio/game.js';

/** start.mjs names the server that it runs. */
declare const SERVER: 'colyseus' | 'socketio';

const scene = SERVER === 'colyseus' ? new ColyseusOffice('office') : new SocketIoOffice('office');
// The import comes before the game connects, so that the simulated link applies to its socket.
const debug = new URLSearchParams(location.search).has('debug') && (await import('motionsync/debug'));

const game = new Phaser.Game({ ...SCREEN, scene });
if (debug)
  game.events.once('ready', () => scene.events.once('joined', () => new debug.DebugOverlay(scene.motion)));

// For the browser's console.
Object.assign(window, { game, scene });
