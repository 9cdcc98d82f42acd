// What a new user does in VS Code, in one session. KERNEL_LSP_STEPS may name some of the steps.
import console from "node:console";
import process from "node:process";

import * as editing from "./editing.mjs";
import { aSettingWithFixedValues, colours, serverPath, settingsAndRestart, trustAndInstall } from "./setup.mjs";
import { code, given } from "./user.mjs";
import { aRace, binaries, theKernels, theManifest, thePreview, theStatus } from "./views.mjs";

const steps = [
  ...Object.values(editing),
  ...[theStatus, theManifest, binaries, theKernels, aRace, thePreview],
  ...[settingsAndRestart, serverPath, colours, aSettingWithFixedValues],
].filter(({ name }) => (process.env.KERNEL_LSP_STEPS ?? name).includes(name));

try {
  await code.start(given);
  for (const step of [trustAndInstall, ...steps]) {
    const start = Date.now();
    await step();
    await code.closeEditors();
    console.log(`${step.name}: ${((Date.now() - start) / 1000).toFixed(1)} s`);
  }
  console.log("the session is complete");
} catch (error) {
  await code.page?.screenshot({ path: given.failure });
  console.error(`What the window showed is in ${given.failure}`);
  throw error;
} finally {
  await code.stop();
}
