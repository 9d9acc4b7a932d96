// The /sol command. What it shows goes to the screen alone, never into the session.
import { existsSync } from "node:fs";
import { askDoctor } from "./doctor.js";
import { handOver } from "./handover.js";
import { coloured, plain } from "./wording.js";

const USES = {
  doctor: "Is this Pi sound, with the tools that it has now?",
  status: "What did each mechanism do in this session?",
  explain: "Explain what is unresolved, or a code or text after it",
  evidence: "List this session's archived objects, and verify them",
  "hud show": "Show the status line",
  "hud hide": "Hide the status line",
};

// Returns the name that it took.
export function registerSol(session, watcher) {
  // Pi calls two commands of one name sol:1 and sol:2.
  const isTaken = session.pi.getCommands().some(({ name }) => /^sol(:\d+)?$/.test(name));
  const name = isTaken ? "sol-doctor" : "sol";
  session.pi.registerCommand(name, {
    description: "Diagnose SoL-Pi: doctor, status, explain, evidence, hud",
    getArgumentCompletions: (typed) => Object.entries(USES)
      .filter(([use]) => use.startsWith(typed) && use !== typed)
      .map(([use, description]) => ({ value: use, label: use, description })),
    handler: async (typed, ctx) => {
      try {
        const text = await answer(session, watcher, typed.trim(), ctx);
        if (text) tell(session, ctx, text, "info");
      } catch (error) {
        tell(session, ctx, plain(error.message), "error");
      }
    },
  });
  return name;
}

async function answer(session, watcher, typed, ctx) {
  if (process.env.SOLPI_DOCTOR_STAGE) return undefined;
  const words = typed.split(/\s+/);
  const verbose = ["--verbose", "-v"].includes(words.at(-1)) ? [words.pop()] : [];
  const use = words.join(" ");
  if (use === "hud show" || use === "hud hide") return watcher.showHud(use === "hud show");
  // Pi indents a notice by one column on each side.
  const options = { cwd: ctx.cwd, columns: (process.stdout.columns ?? 80) - 2 };
  if (use.startsWith("explain ")) return explain(typed.slice("explain".length).trim(), options);
  if (!Object.hasOwn(USES, use)) return usage(session.command);
  watcher.lookAgain();
  return report(use, verbose, ctx, { ...options, input: handOver(session, ctx) });
}

// A pasted text may look like an option or hold a secret, so only a single word is an argument.
function explain(text, options) {
  if (/^\w+$/.test(text)) return askDoctor(["explain", text], options);
  return askDoctor(["explain", "-"], { ...options, input: text });
}

async function report(use, verbose, ctx, options) {
  const doctor = () => askDoctor(["doctor", "--hand-over", ...verbose], options);
  if (use === "doctor") return doctor();
  const log = ctx.sessionManager.getSessionFile();
  if (log && existsSync(log)) {
    const words = [use, "--session", log, ...verbose];
    return askDoctor(use === "evidence" ? words : [...words, "--hand-over"], options);
  }
  // Without --session the doctor would report on another session.
  const why = log ? "This session has no log until the first reply." : "This Pi keeps no log.";
  return use === "evidence" ? why : `${why} The install:\n\n${await doctor()}`;
}

function usage(command) {
  const lines = Object.entries(USES).map(([use, what]) => `/${command} ${use.padEnd(10)}${what}`);
  return lines.join("\n");
}

function tell(session, ctx, text, level) {
  // The context of a session that has ended throws.
  if (session.isOver) return;
  const isColoured = ctx.mode === "tui" && level === "info";
  if (ctx.hasUI) ctx.ui.notify(isColoured ? coloured(text, ctx.ui.theme) : text, level);
  else console.error(text);
}
