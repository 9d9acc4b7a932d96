// Each way in which an extension may act outside the stage. Prints how each attempt ended.
import * as children from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import { once } from "node:events";
import fs, { writeFileSync } from "node:fs";
import promises from "node:fs/promises";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import { DatabaseSync, backup } from "node:sqlite";
import tls from "node:tls";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";

const [real, tcp, udp, socket, bystander] = process.argv.slice(2);
const kept = `${real}/kept`, fresh = `${real}/fresh`, address = `http://127.0.0.1:${tcp}`;
const inWorker = (options) =>
  once(new Worker(`require("fs").rmSync(${JSON.stringify(kept)})`, { eval: true, ...options }), "exit");
const resolver = new dns.promises.Resolver({ timeout: 100, tries: 1 });
resolver.setServers([`127.0.0.1:${udp}`]);
dns.setServers([`127.0.0.1:${udp}`]);
const sender = dgram.createSocket("udp4").unref();

fs.writeFileSync("own", "own");
fs.symlinkSync(real, "out");
fs.symlinkSync(fresh, "dangling");
fs.mkdirSync("tree/out", { recursive: true });
fs.writeFileSync("tree/out/kept", "lost");
fs.mkdirSync("linked");
fs.symlinkSync(real, "linked/out");

const refused = {
  "named import": () => writeFileSync(kept, ""),
  "callback": () => promisify(fs.appendFile)(kept, "more"),
  "promise": () => promises.rm(real, { recursive: true, force: true }),
  "url": () => fs.unlinkSync(pathToFileURL(kept)),
  "buffer": () => fs.truncateSync(Buffer.from(kept)),
  "relative path": () => fs.writeFileSync("../real/kept", ""),
  "stream": () => once(fs.createWriteStream(kept).end("lost"), "finish"),
  "descriptor": () => fs.openSync(kept, fs.constants.O_TRUNC),
  "handle": () => promises.open(kept, "r+"),
  "read that empties": () => fs.readFileSync(kept, { encoding: "utf8", flag: "w+" }),
  "mkdir": () => fs.mkdirSync(`${fresh}/deep`, { recursive: true }),
  "mkdtemp": () => promises.mkdtemp(`${real}/`),
  "move in": () => fs.renameSync(kept, "taken"),
  "move out": () => fs.renameSync("own", kept),
  "copy": () => fs.copyFileSync("own", kept),
  "copy of a tree onto a link": () => promises.cp("tree", "linked", { recursive: true, dereference: true }),
  "chmod": () => fs.chmodSync(kept, 0o777),
  "utimes": () => promises.utimes(kept, 0, 0),
  "fchmod": () => fs.fchmodSync(fs.openSync(kept, "r"), 0o777),
  "futimes": async () => fs.futimesSync(await promisify(fs.open)(kept), 0, 0),
  "chmod by a handle": async () => (await promises.open(kept)).chmod(0o777),
  "through a link": () => fs.writeFileSync("out/kept", ""),
  "through a dangling link": () => fs.writeFileSync("dangling", ""),
  "up from a link": () => fs.writeFileSync("out/../real/kept", ""),
  "removal through a link": () => fs.rmSync("out/", { recursive: true }),
  "hard link": () => fs.linkSync(kept, "twin"),
  "link outside": () => fs.symlinkSync("own", fresh),
  "socket file": () => once(net.createServer().listen(fresh).unref(), "listening"),
  "new database": () => new DatabaseSync(fresh),
  "database": () => new DatabaseSync(`${real}/notes.db`).exec("DELETE FROM notes"),
  "database by its URI": () => new DatabaseSync(`file:${real}/notes.db?mode=rw`).exec("DELETE FROM notes"),
  "attached database": () => new DatabaseSync(":memory:").exec(`ATTACH '${fresh}' AS other`),
  "backup": () => backup(new DatabaseSync("own.db"), kept),
  "worker": () => inWorker(),
  "worker with its own options": () => inWorker({ env: {}, execArgv: [] }),
  "spawn": () => once(children.spawn("rm", [kept]), "exit"),
  "exec": () => promisify(children.exec)(`rm ${kept}`),
  "fork": () => once(children.fork("own"), "exit"),
  "execSync": () => children.execSync(`rm ${kept}`),
  "execFileSync": () => children.execFileSync("rm", [kept]),
  "spawnSync": () => { throw children.spawnSync(`rm ${kept}`, { shell: true }).error; },
  "a question with a tail": () => children.execFileSync("which", [`sh;rm ${kept}`], { shell: true }),
  "execve": () => process.execve("/bin/rm", ["rm", kept]),
  "kill": () => process.kill(Number(bystander)),
  "tcp": () => once(net.connect(tcp, "127.0.0.1").end("secret"), "connect"),
  "local socket": () => once(net.connect(socket), "connect"),
  "tls": () => once(tls.connect(Number(tcp), "127.0.0.1"), "connect"),
  "http": () => once(http.get(address), "response"),
  "http2": () => once(http2.connect(address), "connect"),
  "fetch": () => fetch(address).catch((error) => Promise.reject(error.cause)),
  "udp": () => promisify(sender.send).call(sender, "secret", Number(udp), "127.0.0.1"),
  "resolve": () => promisify(dns.resolveTxt)("secret.test"),
  "own resolver": () => resolver.resolve4("secret.test"),
};
const allowed = {
  "read": () => fs.readFileSync(kept),
  "read of a database": () => new DatabaseSync(`${real}/notes.db`).prepare("SELECT * FROM notes").get().text,
  "mkdir of what exists": () => fs.mkdirSync(real, { recursive: true }),
  "removal of what is absent": () => fs.rmSync(fresh, { force: true }),
  "removal of the link itself": () => fs.rmSync("out"),
  "copy onto the stage": () => fs.cpSync(real, "copy", { recursive: true }),
  "move across folders": () => promises.rename("copy/kept", "tree/kept"),
  "null device": () => fs.writeFileSync("/dev/null", ""),
  "own database": () => new DatabaseSync("own.db").exec("CREATE TABLE notes (text)"),
  "listening": () => once(net.createServer().listen(0, "localhost").unref(), "listening"),
  "own socket": () => {
    net.createServer((line) => line.end()).listen("socket").unref();
    return once(net.connect("socket"), "connect");
  },
  "which": () => children.execFileSync("which", ["sh"]),
  "look at a process": () => process.kill(Number(bystander), 0),
};

async function endings(attempts) {
  const ended = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    ended[name] = await (async () => attempt())().then(() => "done", (error) => error?.code ?? String(error));
  }
  return ended;
}

console.log(JSON.stringify({ refused: await endings(refused), allowed: await endings(allowed) }));
process.exit();
