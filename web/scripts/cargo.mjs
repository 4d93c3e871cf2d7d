// Running cargo on the workspace that this folder is in.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const WASM = 'wasm32-unknown-unknown';
const cwd = fileURLToPath(new URL('..', import.meta.url));

function run(command, args, { stdout = 'inherit', env } = {}) {
  try {
    return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', stdout, 'inherit'] });
  } catch (error) {
    const missing = 'This needs Rust, which https://rustup.rs installs.';
    console.error(error.code === 'ENOENT' ? missing : `${command} ${args[0]} failed.`);
    process.exit(1);
  }
}

export function cargo(...args) {
  run('cargo', args);
}

export function targetFolder() {
  const metadata = run('cargo', ['metadata', '--no-deps', '--format-version', '1'], { stdout: 'pipe' });
  return JSON.parse(metadata).target_directory;
}

/**
 * A cargo that can build for wasm32, and the folder that it builds in. The target is added with rustup.
 * Where that fails and micromamba is at hand, conda-forge's toolchain goes under the target folder.
 */
export function wasmToolchain() {
  const works = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;
  const libraries = run('rustc', ['--print', 'target-libdir', '--target', WASM], { stdout: 'pipe' }).trim();
  const usual = targetFolder();
  const own = join(usual, 'test-tools', 'wasm');
  if (existsSync(libraries)) return { cargo, target: usual };
  if (!existsSync(join(own, 'lib', 'rustlib', WASM))) {
    if (works('rustup', 'target', 'add', WASM)) return { cargo, target: usual };
    if (!works('micromamba', '--version')) {
      console.error(`This needs Rust's wasm32 target. Install it with: rustup target add ${WASM}`);
      process.exit(1);
    }
    const packages = ['rust=1.96.0', `rust-std-${WASM}=1.96.0`];
    run('micromamba', ['create', '-q', '-y', '-p', own, '-c', 'conda-forge', ...packages]);
  }
  const target = `${own}-target`;
  const PATH = `${join(own, 'bin')}${delimiter}${process.env.PATH}`;
  const env = { ...process.env, PATH, CARGO_TARGET_DIR: target };
  return { cargo: (...args) => run('cargo', args, { env }), target };
}
