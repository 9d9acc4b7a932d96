// The doctor's reports, as Pi shows them.

// Each mechanism's label, and the counts that add up to how often it fired.
const MECHANISMS = {
  actionFusion: ["Fusion", "succeeded", "false_success", "failed", "timed_out"],
  observationPack: ["Pack", "packed"],
  evidencePreservingReducer: ["Reducer", "applied"],
  onlineContextCompact: ["OCC", "compactions"],
};
const COLOURS = {
  OK: "success", WARN: "warning", FAIL: "error", warning: "warning", error: "error",
};

export function statusLine(report, command) {
  const errors = report.findings.filter((found) => found.severity === "error" && !found.ignored);
  // Pi cuts the line at the screen's edge, and other extensions share it.
  const parts = errors.length ? [`${errors.length} error${errors.length > 1 ? "s" : ""}`] : [];
  for (const [key, [label, ...counted]] of report.without_solpi ? [] : Object.entries(MECHANISMS)) {
    parts.push(`${label} ${stateOf(report.mechanisms[key], counted)}`);
  }
  return `/${command}: ${parts.join(" · ") || "no error seen"}`;
}

function stateOf({ enabled, reachable, counts }, counted) {
  if (enabled === null) return "?";
  if (!enabled) return "off";
  if (reachable === false) return "blocked";
  if (!counts) return "on";
  return counted.reduce((sum, name) => sum + (counts[name] ?? 0), 0);
}

export function notice(finding, command) {
  return `${plain(`${finding.code}: ${finding.message}`)} See /${command} explain.`;
}

// JSON keeps the control characters of a file's name, which a terminal would obey.
export const plain = (text) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

// Pi would draw the whole report dim.
export function coloured(report, theme) {
  return report.split("\n").map((line) => {
    const [lead] = /^(?:OK |WARN |FAIL |(?:error|warning) [A-Z_]+|)/.exec(line);
    const colour = COLOURS[lead.split(" ")[0]] ?? "text";
    return theme.fg(colour, lead) + theme.fg("text", line.slice(lead.length));
  }).join("\n");
}
