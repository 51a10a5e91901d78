import { existsSync } from "node:fs";
import { connect, textOf } from "@a2a-es/client";
import { expect, test } from "vitest";
import { ENGINES, newDatabase } from "../../store-sql/test/databases.js";
import { field, workspace } from "./run.js";

const REFUSED = { code: "UNAUTHENTICATED" };
const using = (url, token) => connect(url, { cache: false, headers: { authorization: `Bearer ${token}` } });

test("a token is shown once, listed without its secret, and revoked by its prefix", async () => {
  const cli = workspace();
  const { out } = await cli.run(["token", "create", "billing", "--tenant", "acme", "--scope", "a", "--scope", "b"]);
  const [token, prefix] = [field(out, "Token"), field(out, "Prefix")];
  expect(token).toMatch(new RegExp(`^${prefix}_[0-9a-f]{64}$`));
  const second = await cli.json(["token", "create", "reports"]);

  const listed = (await cli.run(["token", "list"])).out;
  expect(["Name", "Tenant", "Scopes"].map((label) => field(listed, label))).toEqual(["billing", "acme", "a b"]);
  expect(listed).not.toContain(token.slice(-20));
  expect(await cli.json(["token", "revoke", prefix])).toEqual({ revoked: true });
  expect(await cli.json(["token", "list"])).toEqual({
    tokens: [{ prefix: second.prefix, name: "reports", createdAt: second.createdAt }],
  });
  expect(await cli.run(["token", "revoke", prefix])).toMatchObject({
    code: 2,
    err: expect.stringContaining("no token with that prefix"),
  });
});

test.for([
  [["create", "billing", "--store", "memory"], "durable store"],
  [["create", ""], "needs a name"],
  [["create", "billing", "--tenant", ""], "tenant cannot be empty"],
  [["list", "--store", "sqlite:typo.sqlite"], "no store at typo.sqlite"],
  [["revoke", "a2a_0", "--store", "sqlite:typo.sqlite"], "no store at typo.sqlite"],
])("token %j is a usage error", async ([args, reason]) => {
  const cli = workspace();
  expect(await cli.run(["token", ...args])).toMatchObject({ code: 2, out: "", err: expect.stringContaining(reason) });
  expect(existsSync(cli.path("typo.sqlite"))).toBe(false);
});

test.for(ENGINES)("%s: revoking a token reaches two running instances and their streams", async (engine, context) => {
  const store = ["--store", (await newDatabase(engine, context)).flag];
  const cli = workspace();
  const urls = await Promise.all(
    [1, 2].map(() => cli.launch(["serve", "--port", "0", "--tokens", ...store]).printed(/listening on (\S+)\n/)),
  );
  const [doomed, spare] = await Promise.all([1, 2].map(() => cli.json(["token", "create", "billing", ...store])));
  const remotes = await Promise.all(urls.map((url) => using(url, doomed.token)));
  const { id } = (await remotes[0].send("ask")).task;
  const streams = remotes.map((remote) => remote.subscribeToTask({ id })[Symbol.asyncIterator]());
  await Promise.all(streams.map((stream) => stream.next()));
  const { tokens } = await cli.json(["token", "list", ...store]);
  expect(tokens.filter(({ lastUsedAt }) => lastUsedAt)).toMatchObject([{ prefix: doomed.prefix }]);

  expect(await cli.run(["token", "revoke", doomed.prefix, ...store])).toMatchObject({ code: 0 });
  for (const remote of remotes) await expect(remote.getTask({ id })).rejects.toMatchObject(REFUSED);
  await Promise.all(streams.map((stream) => expect(stream.next()).rejects.toThrow("revoked")));
  expect(textOf(await (await using(urls[1], spare.token)).send("answer", { taskId: id }))).toBe("answer");
});
