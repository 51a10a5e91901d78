// Cards in the shapes that are found in the field.
import { describe, expect, test } from "vitest";
import { readAnyCard } from "./read-card.js";

const url = "https://agent.example/rpc";
const at = (protocolBinding, protocolVersion, address = url) => ({ url: address, protocolBinding, protocolVersion });
const read = (fields) => readAnyCard({ name: "Archivist", url, ...fields });

describe("interfaces", () => {
  test.each([
    [{}, [at("JSONRPC", "0.3")]],
    [{ protocolVersion: "0.2.6", preferredTransport: "grpc" }, [at("GRPC", "0.3")]],
    [{ protocol_version: "0.3.0", preferred_transport: "http_json" }, [at("HTTP+JSON", "0.3")]],
    [{ protocolVersion: 1 }, [at("JSONRPC", "1.0")]],
    [{ supportedInterfaces: [] }, [at("JSONRPC", "0.3")]],
    [
      {
        additionalInterfaces: [
          { url, transport: "JSON-RPC" },
          { url: `${url}/rest`, transport: "REST" },
          { transport: "GRPC" },
        ],
      },
      [at("JSONRPC", "0.3"), at("HTTP+JSON", "0.3", `${url}/rest`)],
    ],
    [{ supportedInterfaces: [{ ...at("JSONRPC", "1.0.0"), tenant: null }] }, [at("JSONRPC", "1.0")]],
    [{ supported_interfaces: [{ url, protocol_binding: "urn:custom" }] }, [at("urn:custom", "1.0")]],
  ])("%j", (fields, interfaces) => {
    expect(read(fields).supportedInterfaces).toStrictEqual(interfaces);
  });
});

describe("security", () => {
  const bearer = { httpAuthSecurityScheme: { scheme: "bearer" } };

  test.each([
    [{ type: "http", scheme: "bearer" }, bearer],
    [{ scheme: "bearer", description: null }, bearer],
    [{ ...bearer, apiKeySecurityScheme: null }, bearer],
    [{ http_auth_security_scheme: { scheme: "bearer" } }, bearer],
    [{ scheme: { $case: "httpAuthSecurityScheme", value: { scheme: "bearer" } } }, bearer],
    [{ type: "APIKey", in: "header", name: "X-Key" }, { apiKeySecurityScheme: { location: "header", name: "X-Key" } }],
    [
      { apiKeySecurityScheme: { in: "header", name: "X-Key" } },
      { apiKeySecurityScheme: { location: "header", name: "X-Key" } },
    ],
    [{ type: "mutualTLS" }, { mtlsSecurityScheme: {} }],
    [{ type: "telepathy" }, undefined],
    [null, undefined],
  ])("the scheme %j", (scheme, expected) => {
    expect(read({ securitySchemes: { main: scheme } }).securitySchemes?.main).toStrictEqual(expected);
  });

  test.each([
    [{ security: [{ main: ["read"] }] }],
    [{ security: { main: "read" } }],
    [{ security: [{ schemes: { main: { list: ["read"] } } }] }],
    [{ securityRequirements: [{ main: ["read"] }] }],
    [{ securityRequirements: [{ schemes: { main: ["read"] } }] }],
    [{ securityRequirements: [], security: [{ main: ["read"] }] }],
  ])("the requirements %j, on a card and on a skill", (fields) => {
    const securityRequirements = [{ schemes: { main: { list: ["read"] } } }];
    expect(read({ ...fields, skills: [{ id: "s", ...fields }] })).toMatchObject({
      securityRequirements,
      skills: [{ securityRequirements }],
    });
  });

  test("a scheme with two flows becomes two schemes, either of which meets its requirement", () => {
    const tokenUrl = "https://login.example/token";
    const flows = {
      clientCredentials: { tokenUrl, scopes: {} },
      implicit: null,
      authorizationCode: { tokenUrl, authorizationUrl: url, scopes: {} },
    };
    const card = read({ securitySchemes: { oauth: { type: "oauth2", flows } }, security: [{ oauth: ["read"] }] });
    expect(Object.keys(card.securitySchemes)).toEqual(["oauth", "oauth:authorizationCode"]);
    expect(card.securityRequirements.map(({ schemes }) => schemes)).toEqual([
      { oauth: { list: ["read"] } },
      { "oauth:authorizationCode": { list: ["read"] } },
    ]);
  });
});

test("what a sparse card leaves out is filled in", () => {
  expect(
    read({
      skills: [{ name: "Find" }],
      provider: "Acme",
      version: 2,
      iconUrl: null,
      supportsAuthenticatedExtendedCard: true,
    }),
  ).toStrictEqual({
    name: "Archivist",
    description: "",
    supportedInterfaces: [at("JSONRPC", "0.3")],
    provider: { url: "", organization: "Acme" },
    version: "2",
    capabilities: { extendedAgentCard: true },
    defaultInputModes: [],
    defaultOutputModes: [],
    skills: [{ id: "Find", name: "Find", description: "", tags: [] }],
  });
});

test.each([
  [{ name: "Other", capabilities: ["search"] }, "it is not an Agent Card: it names no endpoint"],
  [[], "it is not an Agent Card: it is not a JSON object"],
  [{ url }, "name: is required"],
])("%j is refused", (json, message) => {
  expect(() => readAnyCard(json)).toThrow(message);
});

test("an empty member that a signature would not cover changes nothing", () => {
  const scheme = { httpAuthSecurityScheme: { scheme: "bearer" } };
  const plain = { defaultInputModes: ["text/plain"], securitySchemes: { main: scheme } };
  const padded = { ...plain, default_inputModes: [], securitySchemes: { main: { xSecurityScheme: {}, ...scheme } } };
  expect(read(padded)).toEqual(read(plain));
});
