// Making two answers comparable, and finding where they differ.
import { type Fields, isFields, listOf } from "../json.js";
import { show } from "../outcomes.js";

const ID_KEYS = new Set(["id", "taskId", "contextId", "messageId", "artifactId"]);

/**
 * Takes out what may differ between two correct answers: times, defaults that ProtoJSON may write or omit, what 0.3
 * cannot say, and, unless kept, the values of ids. Ids become numbers in order of appearance, so that which are equal
 * still shows.
 */
export function normalise(json: unknown, { keepIds = false } = {}): unknown {
  const ids = new Map<unknown, string>();

  function member(key: string, value: unknown, parent: Record<string, unknown>): unknown {
    if (key === "data") return isFields(value) ? value : undefined;
    if (!value || (typeof value === "object" && Object.keys(value).length === 0)) return undefined;
    if (key === "metadata") return value;
    if (key === "timestamp") return keepIds ? new Date(Date.parse(String(value)) || 0).toISOString() : "(time)";
    if (key === "raw") return Buffer.from(String(value), "base64").toString("base64");
    const isFile = parent.raw !== undefined || parent.url !== undefined;
    if (key === "referenceTaskIds" || (!isFile && (key === "mediaType" || key === "filename"))) return undefined;
    if (!ID_KEYS.has(key) || keepIds) return visit(value);
    if (!ids.has(value)) ids.set(value, `(id ${ids.size + 1})`);
    return ids.get(value);
  }

  function visit(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(visit);
    if (!isFields(value)) return value;
    const members = Object.keys(value)
      .sort()
      .map((key) => [key, member(key, value[key], value)]);
    return Object.fromEntries(members.filter(([, each]) => each !== undefined));
  }

  return visit(json);
}

/** The protobuf schema of 0.3.0 has neither a file's name nor a part's metadata. Upstream added them after the release. */
export function withoutLateFields(json: unknown): unknown {
  const bare = ({ filename: _name, metadata: _metadata, ...part }: Fields): Fields => part;
  return JSON.parse(JSON.stringify(json ?? null), (key, value) => (key === "parts" ? listOf(value).map(bare) : value));
}

export interface Difference {
  path: string;
  left: string;
  right: string;
}

/** The first place where two JSON values differ. */
export function differenceBetween(left: unknown, right: unknown, path = "the result"): Difference | undefined {
  const lists = Array.isArray(left) && Array.isArray(right);
  if (!lists && !(isFields(left) && isFields(right))) {
    return left === right ? undefined : { path, left: show(left), right: show(right) };
  }
  const [a, b] = [left, right] as [Record<string, unknown>, Record<string, unknown>];
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    const inner = lists ? `${path}[${key}]` : path === "the result" ? key : `${path}.${key}`;
    const difference = differenceBetween(a[key], b[key], inner);
    if (difference) return difference;
  }
  return undefined;
}
