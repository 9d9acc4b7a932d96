import * as host from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { said, textOf } from "../../storage.ts";

const THEN_RUN = Type.Object({ command: Type.String(), timeout: Type.Optional(Type.Number()) });

// It expects a failing command to throw, so it shares the first release's bug on Pi 0.99 and later.
export function fuse(pi: any, cwd: string) {
  for (const tool of [host.createEditToolDefinition(cwd), host.createWriteToolDefinition(cwd)]) {
    pi.registerTool({
      ...tool,
      parameters: Type.Object({ ...tool.parameters.properties, then_run: Type.Optional(THEN_RUN) }),
      async execute(id: string, { then_run, ...change }: any, ...rest: any[]) {
        const changed = await tool.execute(id, change, ...rest);
        if (!then_run) return changed;
        const ran = await host.createBashToolDefinition(cwd).execute(id, then_run, ...rest);
        return said(`${textOf(changed.content)}\n[then_run:succeeded]\n${textOf(ran.content)}`);
      },
    });
  }
}
