// Times JSON.parse and a compiled Ajv on a valid call. Prints that, and then Ajv's compiling.
//
// usage: node ajv.mjs FOLDER BUDGET_MS SCHEMA CALL
// FOLDER holds the node_modules of package.json.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const BYTES_A_SAMPLE = 100000;
const LEAST_SAMPLES = 3;

const [folder, budget, schemaPath, callPath] = process.argv.slice(2);
const Ajv = createRequire(`${folder}/`)("ajv/dist/2020");
const ajv = new Ajv({ strict: false, validateSchema: false });
const source = readFileSync(schemaPath, "utf8");
const call = readFileSync(callPath, "utf8");

// The lesser of the CPU time and the clock's, since the collector has threads of its own.
function sample(work, times) {
  const cpu = process.cpuUsage();
  const start = performance.now();
  for (let i = 0; i < times; i++) work();
  const wall = (performance.now() - start) / 1e3;
  const { user, system } = process.cpuUsage(cpu);
  return Math.min(wall, (user + system) / 1e6 || wall) / times;
}

function report(work, times) {
  const deadline = performance.now() + Number(budget);
  let seconds = Infinity;
  for (let taken = 0; taken < LEAST_SAMPLES || performance.now() < deadline; taken++)
    seconds = Math.min(seconds, sample(work, times));
  console.log(JSON.stringify({ seconds }));
}

const validate = ajv.compile(JSON.parse(source));
report(
  () => {
    if (!validate(JSON.parse(call))) throw new Error(ajv.errorsText(validate.errors));
  },
  1 + Math.floor(BYTES_A_SAMPLE / call.length),
);
report(() => ajv.compile(JSON.parse(source)), 1);
