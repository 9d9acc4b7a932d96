// No one answers a dialog on the stage. Each is dismissed, as by Escape, and never agreed to.
const probe = require("./state.cjs");

const DECLINED = { confirm: false, select: undefined, input: undefined, editor: undefined };
const ESCAPE = "\x1b";

const noteAsked = () => probe.noteBy(probe.actor(), "asked");

// An extension's own component is drawn first, as its user would see it.
function dismissing(factory) {
  return async (ui, theme, keys, close) => {
    const component = await factory(ui, theme, keys, close);
    setImmediate(() => {
      ui.renderNow();
      component?.handleInput?.(ESCAPE);
      close(undefined);
    });
    return component;
  };
}

function bound({ uiContext: ui }) {
  for (const [dialog, value] of Object.entries(DECLINED)) {
    ui[dialog] = async () => {
      noteAsked();
      return value;
    };
  }
  const { custom } = ui;
  ui.custom = (factory, options) => {
    noteAsked();
    return custom(dismissing(factory), options);
  };
}

module.exports = { bound };
