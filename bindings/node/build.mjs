// Builds the addon, with libsettle inside, as dist/settle.node.
//
// usage: node build.mjs [MESON_OPTION]...
//        node build.mjs --if-needed          only if there is no addon that loads on this system
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const addon = join(root, "bindings", "node", "dist", "settle.node");
const headers = dirname(createRequire(import.meta.url).resolve("node-api-headers/package.json"));

const ADVICE = `settle could not build its addon. It needs a C compiler, meson, pkg-config and a few
libraries. docs/typescript.md has the command that installs them all.`;

/** In a process of its own, which keeps no hold on the file. */
function loads() {
  const script = "require(process.argv[1])";
  return existsSync(addon) && spawnSync(process.execPath, ["-e", script, addon]).status === 0;
}

/** @param {string[]} words */
function meson(...words) {
  const { status, stdout, stderr, error } = spawnSync("meson", words, { encoding: "utf8" });
  if (error) throw new Error(`meson could not be run: ${error.message}`);
  if (status !== 0) throw new Error(`${stdout}${stderr}`.trim().split("\n").slice(-20).join("\n"));
}

/** @param {string[]} options */
function build(options) {
  const folder = mkdtempSync(join(tmpdir(), "settle-build-"));
  const fixed = ["-Dcurl=disabled", "-Dcommand=false", "-Dtests=disabled", `-Dnode_api=${headers}`];
  try {
    meson("setup", ...fixed, ...options, folder, root);
    meson("compile", "-C", folder, "./bindings/node/settle:shared_module");
    mkdirSync(dirname(addon), { recursive: true });
    // Writing over an addon that a process has loaded would crash that process.
    copyFileSync(join(folder, "bindings", "node", "settle.node"), `${addon}.new`);
    renameSync(`${addon}.new`, addon);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

try {
  if (process.argv[2] !== "--if-needed") build(process.argv.slice(2));
  else if (!loads()) build([]);
} catch (error) {
  console.error(`${error instanceof Error ? error.message : String(error)}\n\n${ADVICE}`);
  process.exitCode = 1;
}
