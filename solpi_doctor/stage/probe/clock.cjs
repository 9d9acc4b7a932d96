// The day takes a second, in which a clock in a prompt would not move. So for the handlers that shape
// a request, a minute passes with each prompt. All other code has the true time.
const { SHAPING_EVENTS } = require("./prefix.cjs");
const probe = require("./state.cjs");

const STEP_MS = 61_000;
const STEPS = { "second-prompt": 1, "third-prompt": 2 };

function ahead() {
  const mark = probe.began.getStore();
  const steps = mark && SHAPING_EVENTS.includes(mark.event) && probe.running.includes(mark) && STEPS[mark.scene];
  return steps ? (steps + Number(probe.isExtraPrompt)) * STEP_MS : 0;
}

function install() {
  const { now } = Date;
  Date.now = () => now() + ahead();
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (original, given, target) => Reflect.construct(original, given.length ? given : [original.now()], target),
  });
}

module.exports = { install };
