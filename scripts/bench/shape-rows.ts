// Inputs and loads other than the small ASCII message with 16 in flight, and the same at ten times the size.
import assert from "node:assert/strict";
import type { Transport } from "@a2a-es/client";
import type { Part } from "@a2a-es/types";
import { againstPeer, ours, type Row, serverCpu } from "./row.js";
import { requestOf, SMALL_TEXT, send, sendFile, stream, type Workload } from "./workloads.js";

const BOTH: Transport[] = ["JSONRPC", "GRPC"];

const manyParts = (count: number): Workload =>
  send(Array.from({ length: count }, (_, index) => ({ text: `Part ${index}` })));

/** About 100 bytes a record. */
function records(count: number): Workload {
  const record = (id: number): Part["data"] => ({
    id,
    name: `Customer ${id}`,
    balance: id * 1.37,
    tags: ["north", "retail"],
    address: { zip: `${id}` },
  });
  return send([{ data: Array.from({ length: count }, (_, id) => record(id) ?? null) }]);
}

/** The reference agent asks again for as long as a `tck-multi-turn` conversation does not say "done". */
function longHistory(turns: number): Workload {
  return async (remote) => {
    const id = (await remote.sendMessage(requestOf([{ text: "tck-multi-turn" }]))).task?.id ?? "";
    for (let turn = 1; turn < turns; turn++) await remote.send(SMALL_TEXT, { taskId: id, historyLength: 0 });
    return async () => assert.equal((await remote.getTask({ id })).history?.length, turns);
  };
}

const SHAPES: [string, Workload, inFlight: number][] = [
  ["send 10 kB of non-ASCII text", send([{ text: "Grüße, 你好, привет, 🙂. ".repeat(280) }]), 16],
  ["send 1,000 parts", manyParts(1000), 4],
  ["send 100 kB of data", records(1000), 4],
  ["get a task with 500 messages", longHistory(500), 4],
  ["send 100 B, 1 in flight", send(), 1],
  ["send 100 B, 256 in flight", send(), 256],
];

const SCALES: [string, (size: number) => Workload, size: number][] = [
  ["a file of 10 MiB against ten of our own 1 MiB", sendFile, 2 ** 20],
  ["10,000 parts against ten of our own 1,000", manyParts, 1000],
  ["1 MB of data against ten of our own 100 kB", records, 1000],
];

export const shapeRows: Row[] = BOTH.flatMap((transport) => [
  ...SHAPES.map(([name, workload, inFlight]) => ({
    name: `${name}, ${transport}`,
    run: againstPeer({ transport }, workload, inFlight),
  })),
  ...SCALES.map(([name, workload, size]) => ({
    name: `${name}, ${transport}`,
    target: 1 / 1.5,
    run: serverCpu(ours({ transport }, workload(10 * size)), ours({ transport }, workload(size), 1 / 10), 1),
  })),
  {
    name: `stream 100 chunks in 0.3 against our own 1.0, ${transport}`,
    target: 1 / 1.3,
    run: serverCpu(ours({ transport, version: "0.3" }, stream(100)), ours({ transport }, stream(100))),
  },
]);
