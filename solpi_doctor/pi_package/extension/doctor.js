// Running the solpi-doctor command.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const NAME = "solpi-doctor";
const PATIENCE_MS = 120_000;
const LONGEST_COMPLAINT = 300;
const IN_ENVIRONMENT = /^(.*)\/lib(?:64)?\/python[^/]*\/site-packages\/solpi_doctor\//;

// The one that was installed with this package has its version, and need not be on PATH.
function program() {
  const environment = IN_ENVIRONMENT.exec(fileURLToPath(import.meta.url))?.[1];
  const own = `${environment}/bin/${NAME}`;
  if (environment && existsSync(own)) return own;
  // Windows would look in the project first.
  if (process.platform !== "win32") return NAME;
  const places = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)
    .map((folder) => join(folder, `${NAME}.exe`));
  return places.find(existsSync) ?? places[0];
}

// Python imports from wherever PYTHONPATH points, and an empty entry there means the project. A
// relative entry of PATH likewise finds the project's programs.
function isolatedEnvironment() {
  const kept = Object.entries(process.env).filter(([name]) => !/^PYTHON/i.test(name))
    .map(([name, value]) => [name, /^PATH$/i.test(name)
      ? value.split(delimiter).filter(isAbsolute).join(delimiter) : value]);
  return { ...Object.fromEntries(kept), PYTHONSAFEPATH: "1", PYTHONIOENCODING: "utf-8" };
}

// Calls `onLine` with each line of output. `failure` resolves when the command has ended: to a
// sentence, or to undefined if it gave a verdict.
export function startDoctor(words, { cwd, input = "", columns = 80, timeout }, onLine) {
  const env = { ...isolatedEnvironment(), COLUMNS: String(columns) };
  const child = spawn(program(), words, { cwd, env, timeout, windowsHide: true });
  let hasAnswered = false;
  let complaint = "";
  const failure = new Promise((resolve) => {
    child.on("error", (error) => resolve(error.code === "ENOENT"
      ? `${NAME} was not found on PATH.`
      : `${NAME} could not be started (${error.code}).`));
    child.on("close", (status, signal) => {
      // Python also exits 1 when it cannot import the doctor.
      if (hasAnswered && (status === 0 || status === 1)) return resolve(undefined);
      const said = complaint.trim().split("\n").at(-1).slice(0, LONGEST_COMPLAINT);
      if (said.startsWith(`${NAME}: `)) return resolve(said);
      resolve(`${NAME} ended with ${signal ?? `status ${status}`}${said ? `: ${said}` : "."}`);
    });
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    complaint = (complaint + text).slice(-10 * LONGEST_COMPLAINT);
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    hasAnswered = true;
    onLine(line);
  });
  // One that ends without reading its input is reported by its status.
  child.stdin.on("error", () => {}).end(input);
  return { child, failure };
}

// The whole output. Throws if the command gave no verdict.
export async function askDoctor(words, options) {
  const lines = [];
  const run = startDoctor(words, { ...options, timeout: PATIENCE_MS }, (line) => lines.push(line));
  const failure = await run.failure;
  if (failure) throw new Error(failure);
  return lines.join("\n");
}

export function reportIn(text) {
  try {
    const report = JSON.parse(text);
    if (report.schema_version === 1) return report;
  } catch {
    // The parser's message would quote the output.
  }
  throw new Error(`${NAME} gave no report that this package can read.`);
}
