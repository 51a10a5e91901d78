// `npx tsx --conditions=a2a-es-source scripts/faults/main.ts [FAULTS] [SEED]` runs the fault test at length.
import { faultRun } from "./fault-run.js";

const [faults = "200", seed = "1"] = process.argv.slice(2);
const { counts, breaches } = await faultRun({
  faults: Number(faults),
  seed,
  onFault: (fault, number) => console.error(`${number}: ${fault}`),
});
console.table(counts);
console.log([...breaches, `${breaches.length} breaches`].join("\n"));
process.exit(breaches.length === 0 ? 0 : 1);
