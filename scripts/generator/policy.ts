// The few facts that the generator needs and the schema does not state.

/** The protocol version of each protobuf package, and the folder that its output goes to. */
export const VERSIONS: Record<string, Version> = {
  "lf.a2a.v1": { version: "1.0", folder: "v1" },
  "a2a.v1": { version: "0.3", folder: "v03", jsonRpcSchema: "proto/a2a/v1/jsonrpc.schema.json" },
};

export interface Version {
  version: string;
  folder: string;
  /** A JSON Schema for the version's JSON-RPC format, where that is not its ProtoJSON. */
  jsonRpcSchema?: string;
}

/**
 * REQUIRED fields of responses that working agents leave empty, such as the parts of a closing chunk. The JSON Schema
 * insists on them; the readers fill in the default, so that a client does not lose a task over one.
 */
export const TOLERATED: ReadonlySet<string> = new Set([
  "Artifact.parts",
  "TaskStatus.state",
  "TaskStatusUpdateEvent.context_id",
  "TaskArtifactUpdateEvent.context_id",
  // The official 0.3 SDKs send the id inside the config instead.
  "CreateTaskPushNotificationConfigRequest.config_id",
]);

/**
 * The oneofs that the specification says hold exactly one member. Any other holds at most one, as in protobuf: a new
 * oneof must not make the messages of older peers invalid.
 */
export const EXACTLY_ONE: ReadonlySet<string> = new Set([
  "Part.content",
  "SecurityScheme.scheme",
  "OAuthFlows.flow",
  "SendMessageResponse.payload",
  "StreamResponse.payload",
  // Under their names in 0.3.
  "Part.part",
  "FilePart.file",
]);

/**
 * Section 5.7 wants every REQUIRED field set and every REQUIRED list non-empty, yet the specification's own examples
 * (3.1.4, 8.4.1) leave some empty. These may be empty or missing on input, and are always present on output.
 */
export const MAY_BE_EMPTY: ReadonlySet<string> = new Set([
  "ListTasksResponse.tasks",
  "ListTasksResponse.next_page_token",
  "AgentCard.description",
  "AgentCard.version",
  "AgentCard.default_input_modes",
  "AgentCard.default_output_modes",
  "AgentCard.skills",
  "AgentProvider.url",
  "AgentProvider.organization",
  "AgentSkill.description",
  "AgentSkill.tags",
  "AuthorizationCodeOAuthFlow.scopes",
  "ClientCredentialsOAuthFlow.scopes",
  "DeviceCodeOAuthFlow.scopes",
]);
