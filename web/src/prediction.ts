// `motionsync/prediction`: the local player of a game whose server moves the players. It has a WebAssembly
// module of its own, so that other games never load it.

export { Authority, type AuthorityOptions, type AuthorityStats } from './prediction/authority.js';
export { isPredictionPacket, type Packet } from './prediction/packet.js';
export { Predictor, type PredictorOptions, type PredictorStats } from './prediction/predictor.js';
export type { Rules, Step, Tick } from './prediction/rules.js';
