// Starts the motion core when it is first needed.

import { initSync } from './generated/motion.js';
import packed from './generated/motion.packed.js';
import { start } from './start.js';

let memory: WebAssembly.Memory | undefined;

export function motionMemory(): WebAssembly.Memory {
  return (memory ??= start(packed, initSync).memory);
}
