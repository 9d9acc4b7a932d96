import { SettingsManager } from "@earendil-works/pi-coding-agent";

export function shellOptions(cwd: string) {
  const settings = SettingsManager.create(cwd);
  return { shellPath: settings.getShellPath(), commandPrefix: settings.getShellCommandPrefix() };
}
