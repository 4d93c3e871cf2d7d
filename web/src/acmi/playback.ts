// Opens and plays a file.

import { wrongType } from '../error.js';
import { Channel } from './channel.js';
import { nodeModule } from './node.js';
import { Player, settingsOf, type ReadOptions } from './player.js';
import type { Source } from './protocol.js';
import type { PlaybackState } from './types.js';

export interface OpenOptions extends ReadOptions {
  /** It is called with the share that has been read, from 0 to 1. */
  readonly onProgress?: (share: number) => void;
  /** Cancels the opening. */
  readonly signal?: AbortSignal;
  /** The longest text. Default: 64 GiB. */
  readonly maxUnpackedBytes?: number;
  /** How many times the size of its archive a text may be. Default: 1,000. */
  readonly maxExpansion?: number;
}

const OPTIONS = {
  onProgress: 'function',
  signal: 'any',
  maxUnpackedBytes: 'number',
  maxExpansion: 'number',
} as const;

async function sourceOf(file: unknown): Promise<Source> {
  // Node's workers cannot read a Blob synchronously.
  if (file instanceof Blob) return nodeModule ? new Uint8Array(await file.arrayBuffer()) : file;
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  if (file instanceof Uint8Array || (typeof file === 'string' && nodeModule)) return file;
  throw wrongType(
    'file',
    `a File, a Blob or bytes${nodeModule ? ', or a path' : '; to open a URL, fetch its blob()'}`,
  );
}

/** Plays a recording. It begins paused, at the start. */
export class Playback extends Player<PlaybackState> {
  #warnings: readonly string[] = [];

  /** The problems that were found in the file, as sentences for the user. */
  get warnings(): readonly string[] {
    return this.#warnings;
  }

  /**
   * Opens ACMI text, zip or 7z. A `File` or `Blob` in a browser, and a path in Node, are read a little at a
   * time, so their size does not matter.
   */
  static async open(
    file: Blob | Uint8Array | ArrayBuffer | string,
    options: OpenOptions = {},
  ): Promise<Playback> {
    const [settings, source] = [settingsOf(options, OPTIONS), await sourceOf(file)];
    const { onProgress, signal } = options;
    signal?.throwIfAborted();
    const channel = new Channel();
    const cancel = () => channel.terminate(signal!.reason as Error);
    signal?.addEventListener('abort', cancel);
    channel.onProgress = onProgress;
    try {
      await channel.call('open', source, settings);
      const playback = new Playback(channel);
      playback.#warnings = (await playback.control('look')).warnings;
      onProgress?.(1);
      return playback;
    } catch (error) {
      await channel.close();
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }
}
