// Preloaded into every Node and Bun that a launcher starts. In the one that is about to become Pi,
// it notes how it was started and exits, so that no code of Pi runs. Any old Node must parse this.
var fs = require("fs");
var path = require("path");

function isPis(file) {
  for (var folder = path.dirname(file); folder !== path.dirname(folder); ) {
    try {
      var text = fs.readFileSync(path.join(folder, "package.json"), "utf8");
      var manifest = JSON.parse(text.replace(/^\uFEFF/, ""));
      if (manifest.name) return /pi-coding-agent$/.test(manifest.name) || "piConfig" in manifest;
    } catch (error) {}
    folder = path.dirname(folder);
  }
  return false;
}

// The note is a file, so it holds no credential, whether the user's or one that the launcher adds.
function neededVariables() {
  var withheld = JSON.parse(process.env.SOLPI_DOCTOR_WITHHELD);
  var secret = /key|token|secret|pass|credential|auth|cookie/i;
  var variables = {};
  Object.keys(process.env).forEach(function (name) {
    var value = process.env[name];
    // Windows ignores the case of names, and usually spells this one Path.
    if (process.platform === "win32") name = name.toUpperCase();
    var isSecret = withheld.indexOf(name) >= 0 || secret.test(name);
    variables[name] = value && isSecret ? "(withheld)" : value;
  });
  return variables;
}

var given = process.argv[1] || "";
var isCompiled = /\$bunfs|~BUN/.test(given);
var script = fs.existsSync(given) && !isCompiled ? fs.realpathSync(given) : null;
var file = isCompiled ? process.execPath : script;
if (file && isPis(file) && process.env.SOLPI_DOCTOR_START) {
  var start = {
    runtime: process.execPath,
    node: process.versions.bun ? null : process.versions.node,
    // Bun lists this preload among its arguments.
    options: process.versions.bun ? [] : process.execArgv,
    script: script,
    arguments: process.argv.slice(2),
    folder: process.cwd(),
    variables: neededVariables(),
  };
  fs.writeFileSync(process.env.SOLPI_DOCTOR_START, JSON.stringify(start));
  process.exit(0);
}
