// No one answers a dialog on the stage, and one that is awaited at start-up ends Pi without a word.
const probe = require("./state.cjs");

const DECLINED = { confirm: false, select: undefined, input: undefined, editor: undefined };

function sessionStart(ctx) {
  probe.askDoctor ??= ctx.ui.input.bind(ctx.ui);
  for (const [dialog, value] of Object.entries(DECLINED)) {
    ctx.ui[dialog] = async () => {
      probe.noteBy(probe.running.at(-1)?.path, "asked");
      return value;
    };
  }
}

module.exports = { sessionStart };
