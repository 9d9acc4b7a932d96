import { existsSync, readFileSync } from "node:fs";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

const KEYS = /^(version|actionFusion|observationPack|onlineContextCompact|cacheWriteReadRatio|evidencePreservingReducer(Model|Provider)?)$/;

export function readConfig(ctx: any) {
  const folders = ctx.isProjectTrusted() ? [`${ctx.cwd}/.pi`, getAgentDir()] : [getAgentDir()];
  const file = folders.map((folder) => `${folder}/sol-pi.json`).find((path) => existsSync(path));
  const config = file ? JSON.parse(readFileSync(file, "utf8")) : { version: 1 };
  if (config.version !== 1 || !Object.keys(config).every((key) => KEYS.test(key))) {
    throw new Error("The stand-in rejects this config");
  }
  return { evidencePreservingReducerProvider: "openai-codex", evidencePreservingReducerModel: "gpt-5.6-luna", ...config };
}
