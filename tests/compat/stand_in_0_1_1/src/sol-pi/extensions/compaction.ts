import { Type } from "typebox";
import { said } from "../storage.ts";

export function compactAtBoundaries(pi: any) {
  let atBoundary = false;
  pi.registerTool({
    name: "update_plan",
    label: "Plan",
    description: "Record the plan.",
    parameters: Type.Object({ steps: Type.Array(Type.Any()) }),
    async execute(_call: string, { steps }: any) {
      atBoundary = steps.some((step: any) => step.status === "completed");
      return said("Noted.");
    },
  });
  pi.on("turn_end", (_event: unknown, ctx: any) => {
    if (atBoundary) ctx.abort();
  });
  pi.on("agent_settled", (_event: unknown, ctx: any) => {
    if (!atBoundary) return;
    atBoundary = false;
    const reminder = { customType: "sol-pi-online-context-compact", content: "Go on.", display: false };
    const resume = () => pi.sendMessage(reminder, { triggerTurn: true });
    const skip = (error: Error) => {
      pi.appendEntry("sol-pi-online-context-compact-skipped", { reason: error.message });
      resume();
    };
    ctx.compact({ onComplete: resume, onError: skip });
  });
}
