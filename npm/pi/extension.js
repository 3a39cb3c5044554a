// What `pi install npm:jackstay` loads: the extension that `jackstay setup` writes, with this package's binary.

import { dirname } from "node:path";
import { packagedBinary } from "../binary.js";

// Pi reports the error if the binary is missing.
Object.assign(globalThis, { jackstayPackaged: dirname(packagedBinary()) });

export { default } from "./pi.ts";
