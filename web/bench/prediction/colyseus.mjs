// Colyseus 0.18's own reconciler, input handle and input buffer, joined without a server.
// Two of them are internal files, which is why package.json pins the versions.

import { RoomInput } from '@colyseus/core/input/RoomInput';
import { Decoder, Encoder, schema, t } from '@colyseus/schema';
import { InputEncoder } from '@colyseus/schema/input';

import { InputHandleImpl } from '../../node_modules/@colyseus/sdk/build/input/InputHandle.mjs';
import { Predict } from '../../node_modules/@colyseus/sdk/build/predict.mjs';
import { move, START, STATE_HZ, STEP_HZ } from './game.mjs';

const Player = schema({ x: t.float64(), y: t.float64(), push: t.float64() }, 'Player');
const Keys = schema({ dx: t.int8(), dy: t.int8(), id: t.uint32() }, 'Keys');

/** `mode` is the input's channel. A tick takes one input with `next`, and all of them with `drain`. */
export function colyseus(mode, consume) {
  return ({ input, onServerStep, sendUp, sendDown }) => {
    const [truth, seen] = [new Player(START), new Player()];
    const [encoder, decoder] = [new Encoder(truth), new Decoder(seen)];
    decoder.decode(encoder.encodeAll());

    const [room, client] = [new RoomInput({ clock: { elapsedTime: 0 } }), { sessionId: 'me' }];
    room.define(Keys, { tickRate: STEP_HZ });
    room.allocate(client);
    const buffer = client._inputBuffer;

    const send = (bytes) => sendUp(bytes.slice(), { isReliable: mode === 'reliable' });
    const [host, keys] = [{ connection: { isOpen: true, send, sendUnreliable: send } }, new Keys()];
    const rates = { tickRate: STEP_HZ, patchRate: 1000 / STATE_HZ };
    const handle = new InputHandleImpl(host, keys, new InputEncoder(keys, { mode }), rates);
    const predict = Predict.get(decoder, { mode: 'lerp' });
    let [corrections, patchDue] = [0, 0];
    const me = predict.reconciler(seen, {
      input: handle,
      step: (context, state, command) => move(state, command, context.dt),
      // It measures corrections only if it has a limit to warn at.
      warnOnDivergence: Infinity,
      onReconcile: () => (corrections += Number(me.lastCorrectionMag > 1e-6)),
    });

    return {
      corrections: () => corrections,
      clientReceive({ patch, ack }) {
        decoder.decode(patch);
        handle.ackInput(ack);
      },
      serverReceive(bytes) {
        if (mode === 'reliable') room.decodeReliable(client, bytes, { offset: 1 }, 0);
        else room.decodeUnreliable(client, bytes, 0);
      },
      frame(clock) {
        for (let steps = predict.tick(clock); steps > 0; steps--) {
          Object.assign(keys, input());
          handle.send();
        }
        return { x: me.value('x'), y: me.value('y') };
      },
      tick(now) {
        for (const command of [buffer[consume]() ?? []].flat()) {
          move(truth, command, 1 / STEP_HZ);
          onServerStep(command);
        }
        if (now < patchDue) return;
        patchDue += 1000 / STATE_HZ;
        // Patches are deltas, so they are always sent reliably.
        sendDown({ patch: Uint8Array.from(encoder.encode()), ack: buffer.ackSeq }, { isReliable: true });
        encoder.discardChanges();
      },
    };
  };
}
