// cargo, from a toolchain that has the wasm32 target, which is installed if need be.

import { wasmToolchain } from './cargo.mjs';

wasmToolchain().cargo(...process.argv.slice(2));
