// Runs the tests on what is in dist/, or those whose paths hold one of the arguments.
// Node 20 takes no patterns, and later versions take no folders.

import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const wanted = process.argv.slice(2);
const files = readdirSync('test', { recursive: true })
  .map((path) => `test/${path}`)
  .filter((path) => path.endsWith('.test.mjs'))
  .filter((path) => wanted.length === 0 || wanted.some((part) => path.includes(part)));
if (files.length === 0) throw new Error(`no test has ${wanted.join(' or ')} in its path`);
// One at a time, since those in the browser play in real time.
const options = ['--test', '--test-concurrency=1', '--test-reporter=spec'];
process.exitCode = spawnSync(process.execPath, [...options, ...files], { stdio: 'inherit' }).status ?? 1;
