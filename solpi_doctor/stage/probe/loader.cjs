// Under JITI_DEBUG Pi's loader prints several lines for each import, which slows a large install.
// The doctor needs each file once, and at once only where Pi begins an extension or compiles.
const NEEDLESS = /^\[jiti\] \[(virtual|builtin|cache\] \[hit)\]/;
const { log } = console;
const seen = new Set();
let held = [];

function flush() {
  if (held.length) process.stderr.write(held.join(""));
  held = [];
}

console.log = (...words) => {
  if (typeof words[0] !== "string" || !words[0].startsWith("[jiti]")) return log(...words);
  const line = `${words.join(" ")}\n`;
  if (line.startsWith("[jiti] [init]")) seen.clear();
  if (NEEDLESS.test(line) || seen.has(line)) return undefined;
  seen.add(line);
  if (held.push(line) === 1) setImmediate(flush);
  return seen.size <= 2 || line.includes("[miss]") ? flush() : undefined;
};

module.exports = { eachLoad: flush, exiting: flush };
