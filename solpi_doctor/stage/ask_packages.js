// The only extension of a bare Pi. It has Pi's package manager say where each package is, and exits.
import { writeFileSync } from "node:fs";
import { DefaultPackageManager, SettingsManager } from "@earendil-works/pi-coding-agent";

export default () => {
  const { cwd, agentDir, npmCommand, names, answer } = JSON.parse(process.env.SOLPI_DOCTOR_QUESTION);
  const settingsManager = SettingsManager.inMemory({ npmCommand });
  const manager = new DefaultPackageManager({ cwd, agentDir, settingsManager });
  // A version manager picks its program by the folder.
  process.chdir(cwd);
  const folders = names.map((name) => [name, manager.getInstalledPath(`npm:${name}`, "user")]);
  writeFileSync(answer, JSON.stringify(Object.fromEntries(folders)));
  process.exit(0);
};
