// Plays the long run with every strategy and SIMD level, and compares each hash with the pinned one.
// Arguments: the module built from pinned_hash.rs, and how many SIMD levels it must have.
import { readFileSync } from "node:fs";

const [path, expectedLevels] = process.argv.slice(2);
const wasm = (await WebAssembly.instantiate(readFileSync(path))).instance.exports;
const hex = (hash) => `0x${BigInt.asUintN(64, hash).toString(16)}`;

if (wasm.simd_levels() !== Number(expectedLevels)) {
  throw new Error(`${wasm.simd_levels()} SIMD levels, where ${expectedLevels} were expected`);
}
const pinned = hex(wasm.pinned_hash());
for (let level = 0; level < wasm.simd_levels(); level++) {
  for (let strategy = 0; strategy < wasm.strategies(); strategy++) {
    const hash = hex(wasm.run(strategy, level));
    const verdict = hash === pinned ? "ok" : `FAILED, the pinned hash is ${pinned}`;
    console.log(`SIMD level ${level}, strategy ${strategy}: ${hash} ${verdict}`);
    if (hash !== pinned) process.exitCode = 1;
  }
}
