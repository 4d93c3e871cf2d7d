// Builds dist/: the WebAssembly modules, the bundles around them, and the types.
// `--names` keeps the functions' names in the modules, for a profiler.

import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { fileURLToPath } from 'node:url';

import { cargo, WASM, wasmToolchain } from './cargo.mjs';

const toolchain = wasmToolchain();
const keepNames = process.argv.includes('--names');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(readFileSync('package.json'));
// To standard error, since `npm pack` prints the tarball's name on the other.
if (!Object.keys(manifest.devDependencies).every((name) => existsSync(`node_modules/${name}`)))
  execSync('npm ci --include=dev --no-audit --no-fund --loglevel error', { stdio: ['ignore', 2, 2] });

const { LZMA } = (await import('lzma/src/lzma-c.js')).default;
/** Its dictionary is 512 KB, which holds a module. A larger one only costs memory when unpacking. */
const LZMA_LEVEL = 3;

const runTool = (path, ...args) =>
  execFileSync(process.execPath, [`node_modules/${path}`, ...args], { stdio: ['ignore', 2, 2] });

function buildModule(name) {
  const features = ['--no-default-features', '--features', name];
  // Panic messages name source files, and the package should not carry the builder's home folder.
  const remap = `target.${WASM}.rustflags=${JSON.stringify([`--remap-path-prefix=${homedir()}=~`])}`;
  const options = ['--target', WASM, '--profile', 'wasm', '--config', remap];
  toolchain.cargo('build', '-p', 'motionsync-wasm', ...features, ...options);
  const compiled = `${toolchain.target}/${WASM}/wasm/motionsync_wasm.wasm`;
  const stem = `src/generated/${name}`;

  // Optimizing takes seconds, so it is skipped where its inputs are the same as last time.
  const inputs = [compiled, 'scripts/build.mjs', 'package-lock.json'];
  const hash = inputs.reduce((all, path) => all.update(readFileSync(path)), createHash('sha256'));
  const stamp = `// ${hash.update(String(keepNames)).digest('hex')}\n`;
  if (existsSync(`${stem}.packed.ts`) && readFileSync(`${stem}.packed.ts`, 'utf8').startsWith(stamp)) return;

  cargo('run', '-p', 'motionsync-bindgen', '--features', 'tool', '--', compiled, 'src/generated', name);
  const passes = ['-O2', '--strip-producers', ...(keepNames ? ['--debuginfo'] : [])];
  runTool('binaryen/bin/wasm-opt', `${stem}_bg.wasm`, ...passes, '--output', `${stem}_bg.wasm`);
  const module = readFileSync(`${stem}_bg.wasm`);
  // LZMA makes a module a fifth smaller than deflate does.
  const base64 = Buffer.from(LZMA.compress(module, LZMA_LEVEL)).toString('base64');
  const packed = { length: module.length, base64 };
  writeFileSync(`${stem}.packed.ts`, `${stamp}export default ${JSON.stringify(packed)};\n`);
}

buildModule('motion');
buildModule('relay');
buildModule('prediction');
buildModule('acmi');

const { build } = await import('vite');

// The ACMI worker is carried as a string, like the modules, so that it needs no file or URL of its own.
const [worker] = await build({
  configFile: false,
  logLevel: 'warn',
  define: { 'import.meta.url': 'undefined' },
  build: {
    target: 'es2022',
    write: false,
    lib: { entry: 'src/acmi/worker.ts', formats: ['iife'], name: 'worker' },
  },
});
writeFileSync(
  'src/generated/acmi-worker.ts',
  `export default ${JSON.stringify(worker.output[0].code)} as string;\n`,
);

await build({
  configFile: false,
  logLevel: 'warn',
  build: {
    target: 'es2022',
    lib: {
      entry: Object.values(manifest.exports).flatMap(
        (it) => it.default?.replace(/^\.\/dist(.*)js$/, 'src$1ts') ?? [],
      ),
      formats: ['es'],
    },
    // Node prints the line that threw an uncaught error, and in a minified file that is the whole package.
    minify: false,
    rolldownOptions: { output: { chunkFileNames: '[name].js', comments: { jsdoc: false } } },
  },
});
// For classic script tags. Each adds its exports to the one global.
const SCRIPTS = {
  motionsync: 'script',
  'motionsync-relay': 'relay',
  'motionsync-debug': 'debug',
  'motionsync-prediction': 'script-prediction',
};
for (const [file, entry] of Object.entries(SCRIPTS)) {
  const lib = {
    entry: `src/${entry}.ts`,
    formats: ['iife'],
    name: 'MotionSync',
    fileName: () => `${file}.min.js`,
  };
  // wasm-bindgen's loader for .wasm files reads `import.meta`, and is never called.
  const rolldownOptions = { output: { extend: true }, transform: { define: { 'import.meta': '{}' } } };
  await build({
    configFile: false,
    logLevel: 'warn',
    build: { target: 'es2022', emptyOutDir: false, lib, rolldownOptions },
  });
}
runTool('typescript/bin/tsc', '--emitDeclarationOnly', '--noCheck');
rmSync('dist/generated', { recursive: true, force: true });
copyFileSync('node_modules/js-lzma/LICENSE.txt', 'dist/LICENSE-js-lzma');
copyFileSync('node_modules/@msgpack/msgpack/LICENSE', 'dist/LICENSE-msgpack');
