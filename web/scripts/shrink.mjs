// Takes out of a WebAssembly module what can never be seen, optimizes the rest, and deflates it.

import zopfli from '@gfx/zopfli';
import binaryen from 'binaryen';

/** A panic traps without a word on this target, so what would format its message traps at once. */
const PANICKING = /::panicking::|_fail(_rt)?$|fmt::Debug>::fmt|PadAdapter/;
/** Prints an `f64`, which wasm/src/fault.rs leaves to JavaScript. What is left prints nothing. */
const PRINTING_FLOATS = /::fmt::float::float_to_/;
/** The source files that panics would name, among them the builder's own folders. */
const SOURCE_PATHS = /(?<=\0)[\w ./\\:+@-]{6,}\.rs(?=\0)/g;

const FEATURES = [
  'BulkMemory',
  'BulkMemoryOpt',
  'CallIndirectOverlong',
  'Multivalue',
  'MutableGlobals',
  'NontrappingFPToInt',
  'ReferenceTypes',
  'SignExt',
];

const featureBits = FEATURES.reduce((all, name) => all | binaryen.Features[name], 0);

/**
 * V8 leaves WebAssembly for each `memory.copy` and `memory.fill`, which costs more than moving one of
 * our structs does. These take their place, and do the short ones a word at a time.
 */
const SHORT_LOOPS = `
  (func $short_copy (param $to i32) (param $from i32) (param $count i32) (local $at i32)
    (if (i32.or
          (i32.gt_u (i32.sub (local.get $count) (i32.const 8)) (i32.const 512))
          (i32.lt_u (i32.add (i32.sub (local.get $to) (local.get $from)) (local.get $count))
                    (i32.shl (local.get $count) (i32.const 1))))
      (then (memory.copy (local.get $to) (local.get $from) (local.get $count)) (return)))
    (local.set $count (i32.sub (local.get $count) (i32.const 8)))
    (loop $words
      (i64.store (i32.add (local.get $to) (local.get $at)) (i64.load (i32.add (local.get $from) (local.get $at))))
      (br_if $words (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (local.get $count))))
    (i64.store (i32.add (local.get $to) (local.get $count)) (i64.load (i32.add (local.get $from) (local.get $count)))))
  (func $short_fill (param $to i32) (param $byte i32) (param $count i32) (local $at i32)
    (if (i32.or (local.get $byte) (i32.gt_u (i32.sub (local.get $count) (i32.const 8)) (i32.const 512)))
      (then (memory.fill (local.get $to) (local.get $byte) (local.get $count)) (return)))
    (local.set $count (i32.sub (local.get $count) (i32.const 8)))
    (loop $words
      (i64.store (i32.add (local.get $to) (local.get $at)) (i64.const 0))
      (br_if $words (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (local.get $count))))
    (i64.store (i32.add (local.get $to) (local.get $count)) (i64.const 0)))`;

function withShortLoops(module) {
  const text = module.emitText().replace(/\(memory\.(copy|fill)\b/g, '(call $$short_$1');
  const end = text.lastIndexOf(')');
  const changed = binaryen.parseText(`${text.slice(0, end)}${SHORT_LOOPS})`);
  changed.setFeatures(featureBits);
  return changed;
}

export function shrink(bytes, { keepNames, printsFloats }) {
  const text = bytes.toString('latin1').replace(SOURCE_PATHS, (path) => '\0'.repeat(path.length));
  let module = binaryen.readBinary(Buffer.from(text, 'latin1'));
  module.setFeatures(featureBits);
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const func = module.getFunctionByIndex(index);
    const name = binaryen.Function.getName(func);
    if (PANICKING.test(name)) binaryen.Function.setBody(func, module.unreachable());
    if (!printsFloats && PRINTING_FLOATS.test(name)) binaryen.Function.setBody(func, module.i32.const(0));
  }
  module = withShortLoops(module);
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(1);
  binaryen.setDebugInfo(keepNames);
  if (keepNames) binaryen.setOneCallerInlineMaxSize(0);
  module.optimize();
  module.runPasses(['strip-producers', 'strip-target-features']);
  if (!module.validate()) throw new Error('the optimized module is not valid');
  return module.emitBinary();
}

export async function deflate(bytes) {
  return Buffer.from(await zopfli.deflateAsync(bytes, { numiterations: 5 }));
}
