// A Phaser game on a socket.io server. Five lines use Motion Sync, and one of them is an import.

import { MotionSyncPlugin } from 'motionsync/phaser';
import { io } from 'socket.io-client';

import { Avatar, type Look } from '../office/avatar.js';
import { Office, type Move } from '../office/office.js';

type Player = Move & Look & { playerId: string };

export class SocketIoOffice extends Office {
  async join(): Promise<(move: Move) => void> {
    const socket = io({ auth: this.look });

    this.motion = new MotionSyncPlugin(this, { facings: 'two' });
    this.motion.show(() => new Avatar(this), {
      turn: 'flip',
      onData: (avatar, look: Look) => avatar.dress(look),
    });
    const update = ({ playerId, x, y, anim, ...look }: Player): void => {
      this.motion.set(playerId, { x, y, animation: anim, data: look });
    };
    socket.on('currentPlayers', (players: Player[]) => players.forEach(update));
    socket.on('newPlayer', update).on('playerMoved', update);
    socket.on('disconnected', (playerId: string) => this.motion.leave(playerId));

    return (move) => socket.emit('playerMovement', move);
  }
}
