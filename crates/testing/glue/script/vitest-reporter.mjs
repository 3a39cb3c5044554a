// Sets vitest up from the inside, since its command line can add no setup file, and logs the verdicts.
import { fileURLToPath } from "node:url";
import { choose, scopeOf, write } from "./plan.cjs";

const SETUP = fileURLToPath(new URL("vitest-setup.mjs", import.meta.url));

/** @typedef {{ type: string, tasks?: Task[], result?: { state: string } }} Task */

/** @param {Task} task @returns {number} */
const countTests = (task) => (task.tasks ? task.tasks.reduce((sum, it) => sum + countTests(it), 0) : 1);

export default class Reporter {
  /** @type {any} */
  vitest;
  hasEnded = false;

  /** @param {any} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    process.env.JACKSTAY_TRACER = SETUP;
    const shared = [];
    for (const project of vitest.projects) {
      const { config } = project;
      if (/^(forks|threads)$/.test(config.pool) && !config.browser?.enabled) config.setupFiles.unshift(SETUP);
      shared.push(config.globalSetup, (project.vite ?? project.server).config.configFileDependencies);
    }
    write({ reads: shared.flat().filter(Boolean).map((path) => ["file", path, null]) });

    // vitest shards before it sorts, so shards stay as they were.
    const { sequence } = vitest.config;
    sequence.sequencer = class extends sequence.sequencer {
      /** @param {any[]} tests */
      async sort(tests) {
        // oxlint-disable-next-line no-array-sort -- It is the sequencer's method.
        const chosen = choose(await super.sort(tests), (/** @type {any} */ it) => it.moduleId ?? it[1]);
        vitest.config.passWithNoTests ||= chosen.length < tests.length;
        return chosen;
      }
    };
  }

  onTestRunEnd() {
    const { state } = this.vitest;
    if (this.hasEnded) return;
    this.hasEnded = true;
    for (const file of state.getFiles()) {
      const outcome = file.result?.state ?? file.mode;
      if (/^(pass|fail|skip|todo)$/.test(outcome)) {
        const count = Math.max(countTests(file), 1);
        write({ scope: scopeOf(file.filepath), file: file.filepath, passed: outcome !== "fail", count });
      }
    }
    if (state.getUnhandledErrors().length > 0) write({ trouble: "vitest caught an error outside any test" });
  }

  /** Its name before vitest 3. */
  onFinished() {
    this.onTestRunEnd();
  }
}
