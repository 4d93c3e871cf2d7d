// `motionsync/debug`: an overlay of each player's statistics and buffered points, and a simulated bad link.
// Importing it hooks the page's sockets, so that the link can be switched while they are open.

import { hookSockets } from './debug/sockets.js';

export type { Link, LinkName } from './debug/carrier.js';
export { simulateLink, throughLink } from './debug/link.js';
export { DebugOverlay } from './debug/overlay.js';

hookSockets();
