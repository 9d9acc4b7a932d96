// Keeps the status line current and gives the notices, from `solpi-doctor status --follow`.
import { existsSync } from "node:fs";
import { askDoctor, reportIn, startDoctor } from "./doctor.js";
import { handOver, toolsOf } from "./handover.js";
import { notice, plain, statusLine } from "./wording.js";

const STATUS_KEY = "solpi-doctor";
// Starting Python any sooner would take CPU time from Pi's own start or request.
const LOOK_DELAY_MS = 250;
// OCC goes from stopping a run to compacting, and from that to resuming, well within this.
const SETTLE_MS = 1000;

// These outlast a session, since Node loads this file once.
let isHudShown = process.env.SOLPI_DOCTOR_HUD !== "hide";
let lastFailure;

export class Watcher {
  #session;
  // Undefined without a screen, and once the session has ended.
  #ctx;
  #follower;
  #followedTools;
  #report;
  #announced = new Set();
  #hasFailed = false;
  #wasRunCutShort = false;
  #lookTimer;
  // Undefined again as soon as Pi is at work.
  #strandTimer;

  constructor(session) {
    this.#session = session;
  }

  begin(ctx) {
    if (!ctx.hasUI) return;
    this.#ctx = ctx;
    this.lookAgain();
  }

  end() {
    this.#ctx = undefined;
    this.#stopFollowing();
  }

  runStarted() {
    this.#wasRunCutShort = false;
    this.#cancelStrandCheck();
    this.lookAgain();
  }

  runEnded(stopReason) {
    this.#wasRunCutShort = stopReason === "aborted" || stopReason === "error";
  }

  compactionStarted() {
    this.#cancelStrandCheck();
  }

  workEnded() {
    this.#cancelStrandCheck();
    if (this.#wasRunCutShort) this.#strandTimer = this.#later(SETTLE_MS, () => this.#checkStrand());
    this.lookAgain();
  }

  // A mode can change the tools at any time, and no event tells of it.
  lookAgain() {
    this.#lookTimer ??= this.#later(LOOK_DELAY_MS, () => {
      this.#lookTimer = undefined;
      const tools = JSON.stringify(toolsOf(this.#session.pi));
      if (tools !== this.#followedTools) this.#follow();
      this.#followedTools = tools;
    });
  }

  showHud(isShown) {
    isHudShown = isShown;
    if (isShown && this.#hasFailed) {
      // Asking for it is the way to try again.
      this.#hasFailed = false;
      lastFailure = this.#followedTools = this.#lookTimer = undefined;
      this.lookAgain();
    }
    this.#drawHud();
  }

  #follow() {
    this.#stopFollowing();
    const log = this.#ctx.sessionManager.getSessionFile();
    if (!log) {
      this.#guarded(() => this.#showInstall());
      return;
    }
    const words = ["status", "--follow", "--json", "--hand-over", "--session", log];
    const follower = startDoctor(words, this.#options(), (line) => this.#guarded(() => {
      if (follower === this.#follower) this.#take(reportIn(line));
    }));
    this.#follower = follower;
    const { child, failure } = follower;
    for (const handle of [child, child.stdout, child.stderr]) handle.unref?.();
    failure.then((why) => {
      if (follower === this.#follower) this.#fail(why ?? "solpi-doctor stopped following.");
    });
  }

  // With no log there is nothing to follow, but what is on and what is blocked can be shown.
  async #showInstall() {
    this.#report = reportIn(await askDoctor(["doctor", "--hand-over", "--json"], this.#options()));
    this.#drawHud();
  }

  #stopFollowing() {
    this.#follower?.child.kill();
    this.#follower = undefined;
  }

  #take(report) {
    // The command's exit then tells why.
    if (report.error) return;
    this.#report = report;
    this.#drawHud();
    this.#announce(report.findings.filter((finding) => report.news.includes(finding.id)));
  }

  // The follower cannot see that Pi is idle, and waits two minutes for a compaction to be logged.
  async #checkStrand() {
    const timer = this.#strandTimer;
    const log = this.#ctx.sessionManager.getSessionFile();
    const isOccOff = this.#report?.without_solpi
      || this.#report?.mechanisms.onlineContextCompact.enabled === false;
    if (isOccOff || !this.#ctx.isIdle() || !log || !existsSync(log)) return;
    const words = ["status", "--json", "--hand-over", "--session", log];
    const report = reportIn(await askDoctor(words, this.#options()));
    if (timer !== this.#strandTimer || !this.#ctx?.isIdle()) return;
    this.#report = report;
    this.#drawHud();
    this.#announce(report.findings.filter((finding) => (
      finding.code === "OCC_NOT_RESUMED" && finding.severity !== "info"
    )));
  }

  #cancelStrandCheck() {
    clearTimeout(this.#strandTimer);
    this.#strandTimer = undefined;
  }

  #announce(findings) {
    for (const finding of findings) {
      if (finding.ignored || this.#announced.has(finding.id)) continue;
      this.#announced.add(finding.id);
      this.#ctx.ui.notify(notice(finding, this.#session.command), "warning");
    }
  }

  #drawHud() {
    const isDrawn = isHudShown && this.#report && !this.#hasFailed;
    const line = isDrawn ? statusLine(this.#report, this.#session.command) : undefined;
    this.#ctx?.ui.setStatus(STATUS_KEY, line);
  }

  #fail(why) {
    if (!this.#ctx || this.#hasFailed) return;
    this.#hasFailed = true;
    this.#stopFollowing();
    // A line that is no longer kept current would pass for an all-clear.
    this.#report = undefined;
    this.#drawHud();
    if (why === lastFailure) return;
    lastFailure = why;
    const retry = `/${this.#session.command} hud show tries again.`;
    this.#ctx.ui.notify(`${plain(why)} The status line and notices are off; ${retry}`, "warning");
  }

  #options() {
    return { cwd: this.#ctx.cwd, input: handOver(this.#session, this.#ctx) };
  }

  #later(delay, work) {
    return setTimeout(() => this.#guarded(work), delay).unref();
  }

  // An exception that escaped from a timer or a stream would end Pi.
  async #guarded(work) {
    if (!this.#ctx || this.#hasFailed) return;
    try {
      await work();
    } catch (error) {
      this.#fail(error.message);
    }
  }
}
