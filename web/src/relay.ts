// `motionsync/relay`: a client for the relay. It has a WebAssembly module of its own, so that a game
// with its own server never loads it.

export { RelayClient, type ConnectionState, type ConnectionStats } from './relay/client.js';
export type { MessageOptions, RelayConfig } from './relay/config.js';
export type { Departure, RelayCue, RelayEvents } from './relay/events.js';
export type { Properties, PropertyChanges, PropertyValue, RosterEntry } from './relay/properties.js';
export type { TransportName } from './relay/transport.js';
