import { onTestFinished, test } from "vitest";
import { APPS, startApp } from "../../packages/node/test/host-apps.js";
import { expectConformance } from "../../packages/node/test/host-checks.js";

test.each(Object.entries(APPS))("the conformance suite passes in %s", async (_, appOf) => {
  const { url, close } = await startApp(appOf);
  onTestFinished(close);
  await expectConformance(url, { webhook: { required: true } });
});
