// Ways to build a fault. Unless a fault says otherwise in `on`, it is tried on JSON-RPC 1.0.

const calls = (method, call) => method === "*" || new RegExp(`^(${method})$`).test(call.json?.method ?? "");

export const never = () => new Promise(() => {});

/** For a fault that the suite can only notice by waiting. */
export const IMPATIENT = { options: { timeoutMs: 4000 } };

export const errorReply = (call, code, message = "Refused") => ({
  json: { jsonrpc: "2.0", id: call.json?.id ?? null, error: { code, message } },
});
export const resultReply = (call, result) => ({ json: { jsonrpc: "2.0", id: call.json?.id ?? null, result } });

export const textOf = (call) => call.json?.params?.message?.parts?.[0]?.text ?? "";

/** Stands in front of the methods that match a pattern. */
export function around(method, handle) {
  return { call: (call, next) => (calls(method, call) ? handle(call, next) : next(call)) };
}

/** Edits a request before the agent sees it, or answers it when `edit` says how. */
export function request(method, edit) {
  return around(method, async (call, next) => {
    const reply = await edit(call.json?.params ?? {}, call, next);
    return reply?.json ? reply : next(call);
  });
}

/** Makes the agent overlook a parameter. */
export const ignores = (method, name) => request(method, (params) => delete params[name]);

export const refuses = (method, code, when = (_params, _call) => true) =>
  request(method, (params, call) => when(params, call) && errorReply(call, code));

export function reply(method, edit) {
  return around(method, async (call, next) => {
    const answer = await next(call);
    await edit(answer, call);
    return answer;
  });
}

export const result = (method, edit) =>
  reply(method, ({ json }, call) => json?.result && edit(json.result, call.json.params, call));
export const error = (method, edit) => reply(method, ({ json }, call) => json?.error && edit(json.error, call));
export const sentTask = (edit) => result("SendMessage", ({ task }, params, call) => task && edit(task, params, call));

/** Reports one error as another. */
export const recodes = (method, from, to) =>
  error(method, (each) => each.code === from && Object.assign(each, { code: to, data: undefined }));

/** Answers with a success where the agent gave this error. */
export function swallows(method, code, value = {}) {
  return around(method, async (call, next) => {
    const answer = await next(call);
    return answer.json?.error?.code === code ? resultReply(call, value) : answer;
  });
}

/** `change` is a generator from a stream's results to those to send. */
export function stream(method, change) {
  async function* results(events) {
    for await (const { result } of events) yield result;
  }
  async function* wrapped(events, call) {
    for await (const each of change(results(events), call)) yield resultReply(call, each).json;
  }
  return reply(
    method,
    (answer, call) => answer.events && Object.assign(answer, { events: wrapped(answer.events, call) }),
  );
}

/** Replaces each event by those in the list that `change` gives, or keeps it when that gives none. */
export function eachEvent(method, change) {
  return stream(method, async function* (events, call) {
    for await (const event of events) {
      const changed = change(event, call);
      yield* Array.isArray(changed) ? changed : [event];
    }
  });
}

export const isEnd = (event) => /COMPLETED|CANCELED|REJECTED/.test(event.statusUpdate?.status.state);
export const losesEnd = (method) => eachEvent(method, (event) => isEnd(event) && []);

/** A function that is true from its `count`th call on. */
export function from(count) {
  let calls = 0;
  return () => ++calls >= count;
}

/** Calls another method of the agent as the same caller. */
export const alsoCall = (call, method, params) =>
  fetch(call.upstream, {
    method: "POST",
    headers: call.headers,
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });

export const onRest = (edit) => ({ on: "rest/1.0", ...reply("*", edit) });
