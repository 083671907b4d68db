// Runs a Rust program that was built for wasm32-unknown-unknown. It is given no imports, so it can have no system.
import { readFileSync } from "node:fs";
import process from "node:process";

Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
