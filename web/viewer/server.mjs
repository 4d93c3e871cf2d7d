// The viewer's server, for start.mjs and for the tests.

import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export async function startViewer(port) {
  const { createServer } = await import('vite');
  const server = await createServer({
    root: here('.'),
    configFile: false,
    logLevel: 'warn',
    cacheDir: here('../node_modules/.vite/viewer'),
    // Cesium loads its workers and its map of the Earth from here, so the page needs no other host.
    publicDir: here('../node_modules/cesium/Build/Cesium'),
    optimizeDeps: {
      include: ['cesium'],
      noDiscovery: true,
      rolldownOptions: { output: { sourcemap: false } },
    },
    server: { host: '127.0.0.1', port },
  });
  await server.listen();
  return { url: server.resolvedUrls.local[0], stop: () => server.close() };
}
