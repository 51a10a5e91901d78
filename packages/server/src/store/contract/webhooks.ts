import type { Delivery, Webhook } from "../webhook-store.js";
import { addTask, type Cases, chunks, eventually, ODD_TEXT, range, same } from "./tools.js";

const ANY = { limit: 100, holdMs: 60_000, except: [] };
const DONE = { failures: 0, holdMs: 0, release: true };

function webhook(id: string, delivered = 0, url = "https://a.example/hook"): Webhook {
  return { config: { taskId: "t", id, url }, version: "1.0", delivered };
}

const idsOf = (webhooks: Webhook[]): string[] => webhooks.map(({ config }) => config.id).sort();

export const WEBHOOK_CASES: Cases = {
  async "webhooks are listed by id, replaced in place and deleted"(store, other) {
    same(await store.webhooks.put(webhook("before its task")), false, "a put for no task");
    await addTask(store, "t");
    for (const id of ["b", ODD_TEXT, "C", "gone"]) await store.webhooks.put(webhook(id, 1));
    const replacement = { ...webhook("b", 0, "https://b.example"), version: "0.3" };
    await store.webhooks.put(replacement);
    for (const id of ["gone", "gone"]) await store.webhooks.delete("t", id);
    same(
      await other.webhooks.list("t"),
      [webhook(ODD_TEXT, 1), webhook("C", 1), { ...replacement, delivered: 1 }],
      "the list",
    );
  },

  async "puts that come together keep to the limit, which lets a replacement through"(store, other) {
    await addTask(store, "t");
    for (const limit of range(8).map((index) => 2 * index + 1)) {
      const put = (index: number): Promise<boolean> =>
        (index % 2 ? store : other).webhooks.put(webhook(`${limit} ${index}`), { limit });
      const taken = (await Promise.all(range(12).map(put))).filter(Boolean);
      same([taken.length, (await store.webhooks.list("t")).length], [Math.min(limit, 2), limit], "taken, and listed");
    }
    const [first] = (await store.webhooks.list("t")) as [Webhook];
    same(await store.webhooks.put(first, { limit: 15 }), true, "a replacement");
  },

  async "a new config that comes with a message starts from that message"(store, other) {
    await addTask(store, "t");
    await store.append("t", chunks("a", "b", "c"));
    await store.webhooks.put(webhook("w"));
    const [held] = (await other.webhooks.claim(ANY)) as [Delivery];
    const goOn = { ...DONE, delivered: 3, holdMs: 60_000, release: false };
    await other.webhooks.report(held, goOn);
    await store.webhooks.put(webhook("w", 2), { withMessage: true });
    same(await store.webhooks.list("t"), [webhook("w", 3)], "after the same config");
    same(await store.webhooks.claim(ANY), [], "a claim after the same config");
    await store.webhooks.put(webhook("w", 2, "https://b.example"), { withMessage: true });
    same(await other.webhooks.report(held, goOn), undefined, "the old config's report");
    await store.webhooks.put(webhook("w", 4, "https://c.example"), { withMessage: true });
    same((await store.webhooks.claim(ANY))[0]?.delivered, 2, "the earlier of the two places");
  },

  async "a claim finds the origins that it is for, behind a backlog of any length"(store) {
    await addTask(store, "t");
    const long = `https://${range(100)
      .map(() => crypto.randomUUID())
      .join(".")}.example`;
    const claim = async (origins: object): Promise<string[]> =>
      idsOf(await store.webhooks.claim({ ...ANY, ...origins }));
    for (const backlog of [1, 600]) {
      await Promise.all(range(backlog).map((index) => store.webhooks.put(webhook(`backlog ${index}`))));
      const ids = ["b", "c", "d"].map((name) => `${name} ${backlog}`) as [string, string, string];
      await store.webhooks.put(webhook(ids[0], 0, "https://b.example"));
      await store.webhooks.put(webhook(ids[1], 0, "https://c.example"));
      await store.webhooks.put(webhook(ids[2], 0, long));
      same(await claim({ only: [] }), [], "for none");
      same(await claim({ only: ["https://b.example", long], except: [long] }), ids.slice(0, 1), "for one");
      same(await claim({ except: ["https://a.example"] }), ids.slice(1), "for all but one");
    }
  },

  async "a webhook is due while it is behind its task's log"(store, other) {
    await addTask(store, "t");
    await store.webhooks.put(webhook("w", 1));
    same(await other.webhooks.claim(ANY), [], "caught up");
    let woken = false;
    const stop = other.webhooks.onDue(() => {
      woken = true;
    });
    await store.append("t", chunks("a"));
    await eventually(() => woken, true, "onDue");
    stop();
    const [first] = (await other.webhooks.claim(ANY)) as [Delivery];
    same({ ...first, claim: undefined }, { ...webhook("w", 1), failures: 0 }, "the claim");
    await store.append("t", chunks("b"));
    same(await store.webhooks.claim(ANY), [], "while it is held");
    await other.webhooks.report(first, { ...DONE, delivered: 2 });
    const [second] = (await store.webhooks.claim(ANY)) as [Delivery];
    same(second?.delivered, 2, "after an event that came during a delivery");
    await store.webhooks.report(second, { ...DONE, delivered: 3 });
    same(await store.webhooks.claim(ANY), [], "caught up again");
  },

  async "no webhook goes to two claims, and claims keep to their limits"(store, other) {
    await addTask(store, "t");
    const all = range(12).map((index) => webhook(`w${index}`));
    for (const each of [webhook("excepted", 0, "https://b.example:8443/x"), ...all]) await store.webhooks.put(each);
    const options = { ...ANY, limit: 3, except: ["https://b.example:8443"] };
    const claims = await Promise.all(range(8).map((index) => (index % 2 ? store : other).webhooks.claim(options)));
    same(Math.max(...claims.map(({ length }) => length)), 3, "the largest claim");
    same(
      idsOf([...claims.flat(), ...(await store.webhooks.claim({ ...options, limit: 100 }))]),
      idsOf(all),
      "all claims",
    );
  },

  async "a hold runs out, and then its old claim counts for nothing"(store, other) {
    await addTask(store, "t");
    await store.webhooks.put(webhook("w"));
    const [stale] = (await store.webhooks.claim({ ...ANY, holdMs: 20 })) as [Delivery];
    await eventually(async () => idsOf(await other.webhooks.claim(ANY)), ["w"], "a second claim");
    same(await store.webhooks.report(stale, { ...DONE, delivered: 1 }), undefined, "the first one's report");
    same(await store.webhooks.list("t"), [webhook("w")], "the webhook");
  },

  async "a report finds a replacement or a deletion, and a replacement ends a backoff"(store, other) {
    await addTask(store, "t");
    await store.webhooks.put(webhook("w"));
    const [held] = (await store.webhooks.claim(ANY)) as [Delivery];
    await other.webhooks.put(webhook("w", 0, "https://b.example"));
    same(await other.webhooks.claim(ANY), [], "a replaced webhook that is held");
    const failed = await store.webhooks.report(held, { delivered: 0, failures: 3, holdMs: 60_000, release: true });
    same([failed?.config.url, failed?.failures], ["https://b.example", 3], "the report");
    same(await other.webhooks.claim(ANY), [], "during the backoff");
    await other.webhooks.put(webhook("w"));
    const [again] = (await store.webhooks.claim(ANY)) as [Delivery];
    same(again?.failures, 0, "after a replacement");
    await other.webhooks.delete("t", "w");
    same(await store.webhooks.report(again, { ...DONE, delivered: 1 }), undefined, "after a deletion");
  },

  async "a webhook registered during an append is due for it"(store, other) {
    const ids = range(40).map(String);
    await Promise.all(ids.map((id) => addTask(store, id)));
    for (const id of ids) {
      const own = { ...webhook(id, 1), config: { ...webhook(id).config, taskId: id } };
      await Promise.all([store.append(id, chunks("a")), other.webhooks.put(own)]);
    }
    same(idsOf(await store.webhooks.claim(ANY)), ids.sort(), "the webhooks that are due");
  },
};
