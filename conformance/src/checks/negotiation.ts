// Versions, capabilities and extensions (sections 3.3.4, 3.6 and 4.6).
import { operations } from "@a2a-es/types";
import { demand } from "../outcomes.js";
import type { CallOptions, Tester } from "../run/tester.js";
import { describeOutcome } from "../wire/errors.js";
import { OPERATIONS } from "../wire/exchange.js";
import { check } from "./check.js";
import { appliesIf, isAboutWebhooks, json, listener, toCall, v1 } from "./needs.js";
import { costOf, lookUp, nameOf, requestFor, slugOf } from "./requests.js";

const UNKNOWN_EXTENSION = "https://conformance.invalid/extensions/unknown/v1";

const inVersion = (version: string | undefined): CallOptions => ({ headers: { "a2a-version": version } });

/** The call gets as far as looking for its task. */
async function demandServed(t: Tester, options: CallOptions): Promise<void> {
  t.demandError((await lookUp(t, options)).exchange, "TASK_NOT_FOUND");
}

/** A server that takes the request for 0.3 either lacks that version, or finds no such method in it. */
async function demandTakenFor03(t: Tester, version: string | undefined): Promise<void> {
  const { exchange } = await t.call("listTasks", { pageSize: 1 }, inVersion(version));
  demand(exchange.error, "a refusal, as 0.3 has no such method", describeOutcome(exchange));
}

const versions = [
  ...OPERATIONS.map((operation) =>
    check(
      `version.unsupported-${slugOf(operation)}`,
      `${nameOf(operation)} in version 99.0 gets version-not-supported`,
      {
        rule: "version-unsupported",
        needs: toCall(operation),
        messages: costOf(operation),
        run: async (t) =>
          t.refused("VERSION_NOT_SUPPORTED", operation, await requestFor(t, operation), inVersion("99.0")),
      },
    ),
  ),
  check("version.unsupported-minor", "Version 1.99 is not taken for 1.0", {
    rule: "version-unsupported",
    run: async (t) => t.demandError((await lookUp(t, inVersion("1.99"))).exchange, "VERSION_NOT_SUPPORTED"),
  }),
  check("version.patch", "Version 1.0.0 is served as 1.0", {
    rule: "version-patch",
    run: (t) => demandServed(t, inVersion("1.0.0")),
  }),
  check("version.absent", "A request with no version is not served as 1.0", {
    rule: "version-default",
    on: v1,
    run: (t) => demandTakenFor03(t, undefined),
  }),
  check("version.empty", "A request with an empty version is not served as 1.0", {
    rule: "version-default",
    on: v1,
    run: (t) => demandTakenFor03(t, ""),
  }),
  check("version.contradicted", "A request that names 0.3 is not served as 1.0", {
    rule: "version-semantics",
    on: v1,
    run: (t) => demandTakenFor03(t, "0.3"),
  }),
  check("version.explicit-03", "A 0.3 request that names its version is served", {
    rule: "version-semantics",
    on: (protocol) => !v1(protocol),
    run: (t) => demandServed(t, inVersion("0.3")),
  }),
  check("version.header-case", "The version header's name may be in any case", {
    rule: "service-parameters",
    on: json,
    run: (t) => demandServed(t, { headers: { "a2a-version": undefined, "A2A-VERSION": "1.0" } }),
  }),
];

const noPush = appliesIf(({ agent }) => !agent.push, "the card declares push notifications");

const capabilities = [
  ...OPERATIONS.filter(isAboutWebhooks).map((operation) =>
    check(`capability.${slugOf(operation)}`, `${nameOf(operation)} is refused when push is not declared`, {
      rule: "needs-push",
      needs: operation === "createTaskPushNotificationConfig" ? [noPush, listener] : [noPush],
      run: async (t) => t.refused("PUSH_NOTIFICATION_NOT_SUPPORTED", operation, await requestFor(t, operation)),
    }),
  ),
  ...OPERATIONS.filter((operation) => operations[operation].streaming).map((operation) =>
    check(`capability.${slugOf(operation)}`, `${nameOf(operation)} is refused when streaming is not declared`, {
      rule: "needs-streaming",
      needs: [appliesIf(({ agent }) => !agent.streaming, "the card declares streaming")],
      messages: costOf(operation),
      run: async (t) => t.refused("UNSUPPORTED_OPERATION", operation, await requestFor(t, operation)),
    }),
  ),
  check("capability.extended-card", "GetExtendedAgentCard is refused when no extended card is declared", {
    rule: "needs-extended-card",
    needs: [appliesIf(({ agent }) => !agent.extendedCard, "the card declares an extended card")],
    run: (t) => t.refused("UNSUPPORTED_OPERATION", "getExtendedAgentCard", {}),
  }),
];

const requiresExtension = appliesIf(
  ({ agent }) => agent.requiredExtensions.length > 0,
  "the card requires no extension",
);

function sendWithExtensions(t: Tester, uris: string[]): Promise<unknown> {
  const headers = { "a2a-extensions": uris.join(",") || undefined };
  return t.refused("EXTENSION_SUPPORT_REQUIRED", "sendMessage", { message: t.message() }, { headers });
}

const extensions = [
  check("extension.required", "A message that does not declare a required extension is refused", {
    rule: "needs-extension",
    needs: [requiresExtension],
    messages: 1,
    run: (t) => sendWithExtensions(t, []),
  }),
  check("extension.other-version", "Another version of a required extension does not count", {
    rule: "extension-no-fallback",
    needs: [requiresExtension],
    messages: 1,
    run: (t) =>
      sendWithExtensions(
        t,
        t.run.agent.requiredExtensions.map((uri) => `${uri}99`),
      ),
  }),
  check("extension.list", "A required extension is found among others in one header", {
    rule: "service-lists",
    needs: [requiresExtension],
    messages: 1,
    async run(t) {
      const headers = { "a2a-extensions": [UNKNOWN_EXTENSION, ...t.run.agent.requiredExtensions].join(", ") };
      await t.refused("TASK_NOT_FOUND", "sendMessage", await requestFor(t, "sendMessage"), { headers });
    },
  }),
  check("extension.unknown", "An extension that the agent lacks is ignored", {
    rule: "extension-ignored",
    run: (t) =>
      demandServed(t, {
        headers: { "a2a-extensions": [...t.run.agent.requiredExtensions, UNKNOWN_EXTENSION].join(",") },
      }),
  }),
];

export const negotiationChecks = [...versions, ...capabilities, ...extensions];
