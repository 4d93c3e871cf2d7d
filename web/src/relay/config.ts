// A relay client's settings, and the URLs that its address stands for.

import { MotionSyncError, wrongType } from '../error.js';
import { read_fingerprint, SessionSettings } from '../generated/relay.js';
import { givenLimits, type Limits } from '../limits.js';
import { idText, type Id } from '../message.js';
import { checkOptions, type Expected } from '../options.js';
import type { Routes } from './dial.js';
import type { TransportName } from './transport.js';

/** A value, or a function that is asked for it before each connection. */
type ValueOrGetter<Value> = Value | (() => Value | Promise<Value>);

/** Where to go, as whom, and how long to keep trying. */
export interface RelayConfig {
  /** By default the token's, or else `lobby`. */
  room?: Id;
  /** Up to 64 bytes, without `/`. Unless a token names us, the relay adds to it to make our id. */
  name?: string;
  /** A join token, or whatever else the server's admission hook reads. */
  token?: ValueOrGetter<string>;
  /** For WebTransport to a relay with a generated certificate: the fingerprint that it prints, or several. */
  fingerprint?: ValueOrGetter<string | readonly string[]>;
  /** `'auto'` by default, which is WebTransport where that works. */
  transport?: 'auto' | TransportName;
  /** Where WebSocket goes. By default the relay's address, as `wss://`, or `ws://` on loopback. */
  websocketUrl?: string;
  /** 16 random bytes. With no token, the same name and secret get the same id. New for each client by default. */
  secret?: Uint8Array;
  /** How long to keep trying to connect the first time. 10 s by default. */
  connectForMs?: number;
  /** How long to keep trying after a connection is lost. 2 minutes by default, and 0 never tries. */
  reconnectForMs?: number;
  /** The limits on what is sent and received. */
  limits?: Limits;
}

/** Who gets a game message, and when. By default everyone else in the room, at once. */
export interface MessageOptions {
  /** When it happened, on the clock of our movements: `performance.now()`. It then arrives as a cue. */
  t?: number;
  /** The entity of ours that it comes from. */
  entity?: string;
  /** For this player, and nobody else but the server. */
  onlyFor?: string;
  /** For the server that embeds the relay, and no player. */
  onlyForServer?: boolean;
}

export const MESSAGE_OPTIONS: Record<keyof MessageOptions, Expected> = {
  t: 'number',
  entity: 'string',
  onlyFor: 'string',
  onlyForServer: 'boolean',
};

const SETTINGS: Record<keyof RelayConfig, Expected> = {
  room: 'any',
  name: 'string',
  token: 'any',
  fingerprint: 'any',
  transport: ['auto', 'webtransport', 'websocket'],
  websocketUrl: 'string',
  secret: 'any',
  connectForMs: 'number',
  reconnectForMs: 'number',
  limits: 'any',
};

/** @internal */
export function toSettings(config: RelayConfig): SessionSettings {
  const given = checkOptions(config, SETTINGS, 'config');
  const { room, token, fingerprint, secret, limits } = config;
  if (typeof token !== 'function') checkToken(token ?? '');
  if (typeof fingerprint !== 'function') digestsOf(fingerprint);
  if (secret && !ArrayBuffer.isView(secret)) throw wrongType('secret', '16 bytes', 'BAD_CONFIG');
  const all = [
    ...given,
    ...givenLimits(limits ?? {}),
    ['room', idText(room ?? '', 'room', 'BAD_CONFIG')] as const,
  ];
  const settings = new SessionSettings(secret ?? crypto.getRandomValues(new Uint8Array(16)));
  for (const [name, value] of all) {
    if (typeof value === 'string') settings.set(name, value, 0);
    else if (typeof value === 'number') settings.set(name, '', value);
  }
  return settings;
}

export function checkToken(token: unknown): string {
  if (typeof token !== 'string')
    throw wrongType('token', 'a string, or a function that gives one', 'BAD_CONFIG');
  return token;
}

export function digestsOf(fingerprint: string | readonly string[] | undefined): Uint8Array<ArrayBuffer>[] {
  return [fingerprint ?? []].flat().map((text) => read_fingerprint(String(text)) as Uint8Array<ArrayBuffer>);
}

function parse(text: string, field: string, protocols: string[], expected: string): URL {
  try {
    const url = new URL(text);
    if (protocols.includes(url.protocol) && !url.hash) return url;
  } catch {
    // The caller reports the error.
  }
  throw wrongType(field, expected, 'BAD_CONFIG');
}

export function routesOf(address: string, { transport, websocketUrl }: RelayConfig): Routes {
  const text = typeof address === 'string' ? address.trim() : '';
  const forms = 'host:port, or a URL with https://, wss:// or ws://';
  const url = parse(
    text.includes('://') ? text : `https://${text}`,
    'address',
    ['https:', 'wss:', 'ws:'],
    forms,
  );
  const socket = parse(
    websocketUrl ?? url.href,
    'websocketUrl',
    ['wss:', 'ws:', ...(websocketUrl ? [] : ['https:'])],
    'a wss:// or ws:// URL',
  );
  // No browser trusts a generated certificate for WebSocket, and loopback needs none.
  const isLoopback = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const webSocket = socket.href.replace(/^https/, isLoopback ? 'ws' : 'wss');
  const routes = {
    webTransport:
      transport !== 'websocket' && url.protocol === 'https:' && 'WebTransport' in globalThis
        ? url.href
        : undefined,
    webSocket: transport !== 'webtransport' && 'WebSocket' in globalThis ? webSocket : undefined,
  };
  if (routes.webTransport ?? routes.webSocket) return routes;
  const hint =
    'WebTransport needs an https:// address and a secure page, and WebSocket needs a browser or Node 22';
  throw new MotionSyncError('UNSUPPORTED', `no transport is at hand: ${hint}`);
}
