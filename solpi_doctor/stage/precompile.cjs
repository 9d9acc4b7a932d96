// The stage starts with an empty compile cache, and filling it takes as long as Pi's own start.
// This fills it on another core meanwhile, with Pi's own compiler. It runs none of the files.
const { existsSync, readFileSync, realpathSync, statSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, resolve } = require("node:path");

const [piFolder, ...entryPoints] = process.argv.slice(2);
const manifest = resolve(piFolder, "package.json");
const jiti = createRequire(manifest)("jiti").createJiti(manifest, { moduleCache: false });
const RELATIVE_IMPORT = /^(?:import|export|\})(?! type\b).* from ["'](\.[^"']+)["']/gm;
const seen = new Set();

function compile(path) {
  const spellings = [path, `${path}.ts`, path.replace(/\.js$/, ".ts"), `${path}/index.ts`];
  const found = spellings.find((one) => existsSync(one) && statSync(one).isFile());
  const filename = found && realpathSync(found);
  if (!filename || seen.has(filename) || !/\.[jt]s$/.test(filename)) return;
  seen.add(filename);
  const source = readFileSync(filename, "utf8");
  try {
    jiti.transform({ source, filename, ts: filename.endsWith(".ts"), async: true });
  } catch {
    // Pi will meet the same error, and report it.
  }
  for (const [, name] of source.matchAll(RELATIVE_IMPORT)) {
    compile(resolve(dirname(filename), name));
  }
}

entryPoints.forEach(compile);
