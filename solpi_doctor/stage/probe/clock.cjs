// The day takes a second, in which a clock in a prompt would not move. So for the handlers that shape
// a request, a minute passes with each prompt. All other code has the true time.
const { SHAPING_EVENTS } = require("./prefix.cjs");
const probe = require("./state.cjs");

const AHEAD_MS = { "second-prompt": 61_000, "third-prompt": 122_000 };

function ahead() {
  const mark = probe.began.getStore();
  return (mark && SHAPING_EVENTS.includes(mark.event) && probe.running.includes(mark) && AHEAD_MS[mark.scene]) || 0;
}

function install() {
  const { now } = Date;
  Date.now = () => now() + ahead();
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (original, given, target) => Reflect.construct(original, given.length ? given : [original.now()], target),
  });
}

module.exports = { install };
