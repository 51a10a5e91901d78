import { storeContract } from "@a2a-es/server/store/contract";
import { describe, test } from "vitest";
import { ENGINES, newDatabase } from "./databases.js";

describe.each(ENGINES)("%s", (engine) => {
  for (const { name, run } of storeContract({ shared: true })) {
    test(name, async (context) => {
      const { open } = await newDatabase(engine, context);
      await run({ store: await open({ leaseMs: 300 }), other: await open() });
    });
  }
});
