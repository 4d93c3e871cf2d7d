// A Phaser game on a Colyseus server. Five lines use Motion Sync, and two of them are imports.

import { Client } from '@colyseus/sdk';
import { followColyseus } from 'motionsync/colyseus';
import { MotionSyncPlugin } from 'motionsync/phaser';

import { Avatar, type Look } from '../office/avatar.js';
import { Office, type Move } from '../office/office.js';

export class ColyseusOffice extends Office {
  async join(): Promise<(move: Move) => void> {
    const room = await new Client(location.origin).joinOrCreate('office', this.look);

    this.motion = new MotionSyncPlugin(this, { facings: 'two' });
    this.motion.show(() => new Avatar(this), {
      turn: 'flip',
      onData: (avatar, look: Look) => avatar.dress(look),
    });
    followColyseus(this.motion, room, 'players');

    return (move) => room.send('move', move);
  }
}
