// Builds dist/: the two WebAssembly modules, the bundles around them, and the types.
// `--names` keeps the functions' names in the modules, for a profiler.

import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { cargo, WASM, wasmToolchain } from './cargo.mjs';

const toolchain = wasmToolchain();
const keepNames = process.argv.includes('--names');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// To standard error, since `npm pack` prints the tarball's name on the other.
if (!existsSync('node_modules/vite'))
  execSync('npm ci --include=dev --no-audit --no-fund --loglevel error', { stdio: ['ignore', 2, 2] });

async function buildModule(name) {
  const features = ['--no-default-features', '--features', name];
  toolchain.cargo('build', '-p', 'motionsync-wasm', ...features, '--target', WASM, '--profile', 'wasm');
  const compiled = `${toolchain.target}/${WASM}/wasm/motionsync_wasm.wasm`;
  const stem = `src/generated/${name}`;

  // Optimizing takes seconds, so it is skipped where its inputs are the same as last time.
  const inputs = [compiled, 'scripts/build.mjs', 'scripts/shrink.mjs', 'package-lock.json'];
  const hash = inputs.reduce((all, path) => all.update(readFileSync(path)), createHash('sha256'));
  const stamp = `// ${hash.update(String(keepNames)).digest('hex')}\n`;
  if (existsSync(`${stem}.packed.ts`) && readFileSync(`${stem}.packed.ts`, 'utf8').startsWith(stamp)) return;

  cargo('run', '-p', 'motionsync-bindgen', '--features', 'tool', '--', compiled, 'src/generated', name);
  const { deflate, shrink } = await import('./shrink.mjs');
  const module = shrink(readFileSync(`${stem}_bg.wasm`), { keepNames, printsFloats: name === 'relay' });
  const packed = { length: module.length, base64: (await deflate(module)).toString('base64') };
  writeFileSync(`${stem}.packed.ts`, `${stamp}export default ${JSON.stringify(packed)};\n`);
}

await buildModule('motion');
await buildModule('relay');

const { build } = await import('vite');
await build({
  configFile: false,
  logLevel: 'warn',
  build: {
    target: 'es2022',
    lib: { entry: ['src/index.ts', 'src/phaser.ts', 'src/relay.ts'], formats: ['es'] },
    rolldownOptions: { output: { chunkFileNames: '[name].js', minify: true } },
  },
});
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--emitDeclarationOnly', '--noCheck'], {
  stdio: 'inherit',
});
rmSync('dist/generated', { recursive: true, force: true });
copyFileSync('node_modules/tiny-inflate/LICENSE', 'dist/LICENSE-tiny-inflate');
