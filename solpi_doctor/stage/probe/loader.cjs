// Under JITI_DEBUG Pi's loader prints several lines for each import, which slows a large install.
// The doctor needs only those that name a file as it is loaded or compiled.
const NEEDLESS = /^\[jiti\] \[(virtual|builtin|cache\] \[hit)\]/;

const { log } = console;
console.log = (...words) => {
  const isLoaders = typeof words[0] === "string" && words[0].startsWith("[jiti]");
  if (!isLoaders || !NEEDLESS.test(words.join(" "))) log(...words);
};
