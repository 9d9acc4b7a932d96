// The probe, loaded first into the staged Pi. Only a file that Pi compiles can import Pi's modules,
// and compiling takes time, so this one just hands them on.
import { createRequire } from "node:module";
import * as ai from "@earendil-works/pi-ai";
import * as host from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

export default async (pi) => {
  const load = createRequire(import.meta.url);
  await load("./resources.cjs")(host);
  return load("./main.cjs")(pi, { host, ai, tui });
};
