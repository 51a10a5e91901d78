import { detailsOf, isObject, spellingOf } from "@a2a-es/core/binding";
import type { RestDialect } from "@a2a-es/rest";
import { object } from "@a2a-es/types/read";
import type { CreateTaskPushNotificationConfigRequest } from "@a2a-es/types/v03";
import { PROTO_TRANSLATIONS, protoDialect } from "./proto-dialect.js";
import type { Translation } from "./translation.js";

const create = PROTO_TRANSLATIONS.createTaskPushNotificationConfig;

/**
 * The schema makes the config the body. The official SDKs' servers want the whole request there instead, so either is
 * read, and what is written is both at once.
 */
const createTaskPushNotificationConfig: Translation<"createTaskPushNotificationConfig"> = {
  ...create,
  http: [{ verb: "POST", path: "/v1/tasks/{task}/pushNotificationConfigs", body: "*" }],
  draftRequest(input) {
    const json = object(input);
    return create.draftRequest({ config: json, ...json, parent: `tasks/${json.task}` });
  },
  writeRequest(config) {
    const request: CreateTaskPushNotificationConfigRequest = create.writeRequest(config);
    return { ...request, ...request.config, task: config.taskId };
  },
};

const list = PROTO_TRANSLATIONS.listTaskPushNotificationConfigs;

/** The schema answers with an object, and the prose (section 7.7) with a bare array. */
const listTaskPushNotificationConfigs: Translation<"listTaskPushNotificationConfigs"> = {
  ...list,
  draftResponse: (json) => list.draftResponse(Array.isArray(json) ? { configs: json } : json),
};

/** 0.3 over REST. It defines no error body; the official SDKs send a JSON-RPC error object. */
export const REST_V03: RestDialect = {
  ...protoDialect({ ...PROTO_TRANSLATIONS, createTaskPushNotificationConfig, listTaskPushNotificationConfigs }),
  mediaType: "application/json",
  writeError: (error) => ({
    code: spellingOf(error).jsonRpc,
    message: error.message,
    data: { details: detailsOf(error) },
  }),
  readError(json) {
    const error = isObject(json) && (isObject(json.error) ? json.error : json);
    if (!error || typeof error.message !== "string") return undefined;
    return { jsonRpc: error.code, message: error.message, details: error.data };
  },
};
