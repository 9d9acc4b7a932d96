import * as host from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { shellOptions } from "../../shell-options.ts";
import { said, textOf } from "../../storage.ts";

const THEN_RUN = Type.Object({ command: Type.String(), timeout: Type.Optional(Type.Number()) });
const isErrorResult = (result: any) => result.isError === true;

// A failing command throws on older Pis, and gives an error result from Pi 0.99 on.
export function fuse(pi: any, cwd: string) {
  for (const tool of [host.createEditToolDefinition(cwd), host.createWriteToolDefinition(cwd)]) {
    pi.registerTool({
      ...tool,
      parameters: Type.Object({ ...tool.parameters.properties, then_run: Type.Optional(THEN_RUN) }),
      async execute(id: string, { then_run, ...change }: any, ...rest: any[]) {
        const changed = await tool.execute(id, change, ...rest);
        if (!then_run) return changed;
        const bash = host.createBashToolDefinition(cwd, shellOptions(cwd));
        const ran = await bash.execute(id, then_run, ...rest);
        const marker = isErrorResult(ran) ? "failed" : "succeeded";
        const text = `${textOf(changed.content)}\n[then_run:${marker}]\n${textOf(ran.content)}`;
        return { ...said(text), isError: isErrorResult(ran) };
      },
    });
  }
}
