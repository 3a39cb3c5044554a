// Runs before each test file in vitest's worker, and logs what the file reached.
import { createRequire } from "node:module";
import { afterAll } from "vitest";

// vitest runs this file afresh each time, and the recorder has to be the process's one.
const load = createRequire(process.env.JACKSTAY_TRACER ?? "");
const { scopeOf } = /** @type {typeof import("./plan.cjs")} */ (load("./plan.cjs"));
const { flush, noteTestFile, start } = /** @type {typeof import("./recorder.cjs")} */ (load("./recorder.cjs"));

const { filepath, config } = /** @type {any} */ (globalThis)["__vitest_worker__"];
start(scopeOf(filepath));
noteTestFile(filepath);
afterAll(() => {
  flush(scopeOf(filepath), {}, config.isolate === false || config.poolOptions?.[config.pool]?.isolate === false);
});
