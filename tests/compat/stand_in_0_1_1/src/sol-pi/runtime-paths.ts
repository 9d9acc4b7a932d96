import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";

let temporary: string | undefined;

export function rootOf({ sessionManager }: any) {
  const [folder, id] = [sessionManager.getSessionDir(), sessionManager.getSessionId()];
  return folder ? `${folder}/sol-pi/${id}` : (temporary ??= mkdtempSync(`${tmpdir()}/sol-pi-${id}-`));
}

export const hasRoot = () => true;
