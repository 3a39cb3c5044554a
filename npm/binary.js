// Finds the binary, which npm installs in a package for this platform.

import { createRequire } from "node:module";

/** @returns {string} */
export function packagedBinary() {
  const name = `jackstay-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/jackstay`);
  } catch (cause) {
    const isBuilt = /-(linux|darwin)-(x64|arm64)$/.test(name);
    const step = isBuilt
      ? "Install `jackstay` again, without `--omit=optional`."
      : "There are binaries for Linux and macOS, on x64 and arm64. On Windows, use WSL.";
    throw new Error(`Jackstay's binary is missing: the package \`${name}\` is not installed. ${step}`, { cause });
  }
}
