// How the doctor reaches the probe: lines in a file, since Pi's own input belongs to its UI.
// The probe answers in its journal.
const { openSync, readSync } = require("node:fs");
const { join } = require("node:path");
const { StringDecoder } = require("node:string_decoder");
const probe = require("./state.cjs");

const inbox = openSync(join(probe.root, "orders.jsonl"), "r");
const buffer = Buffer.alloc(1 << 16);
const decoder = new StringDecoder();
const waiting = new Map();
let unread = "", questions = 0, poll;

function* newMessages() {
  for (let size; (size = readSync(inbox, buffer));) unread += decoder.write(buffer.subarray(0, size));
  const lines = unread.split("\n");
  unread = lines.pop();
  for (const line of lines) yield JSON.parse(line);
}

// `carryOut` is given each order, and what it returns is the order's result.
function listen(carryOut) {
  poll ??= setInterval(() => {
    for (const message of newMessages()) {
      if (message.order) carryOut(message).then((result) => probe.note("done", { id: message.id, ...result }));
      else waiting.get(message.id)(message);
    }
  }, 1).unref();
}

function ask(type, fields) {
  const id = ++questions;
  probe.note(type, { id, ...fields });
  return new Promise((resolve) => waiting.set(id, resolve));
}

module.exports = { ask, listen };
