// Faults in the card, and in how it and the interfaces are served.
import { signed } from "../signing.js";

const card = (edit, rest = {}) => ({ card: edit, ...rest });
const v03Card = (edit) => card((json) => json.url && edit(json));
const withoutHeader = (name) => card((_, reply) => delete reply.headers[name]);
const firstInterface = (fields) => card((json) => Object.assign(json.supportedInterfaces[0], fields));

export const cardFaults = {
  "card.well-known": { cardCall: (call, next) => (call.path.endsWith("/agent.json") ? next(call) : { status: 404 }) },
  "card.schema": card((json) => delete json.defaultInputModes),
  "card.camel-case": card((json) => Object.assign(json.capabilities, { push_notifications: true })),
  "card.interface-urls": firstInterface({ url: "/rpc" }),
  "card.interface-versions": firstInterface({ protocolVersion: "1.0.0" }),
  "card.binding-names": firstInterface({ protocolBinding: "websocket" }),
  "card.skill-ids": card((json) => json.skills.push(json.skills[0])),
  "card.extension-versions": { profile: { extensions: [{ uri: "https://a2a.example/extensions/citations" }] } },
  "card.security-references": card((json) => json.securityRequirements.push({ schemes: { undeclared: {} } })),
  "card.security-urls": card((json) =>
    Object.assign(json.securitySchemes, { oidc: { openIdConnectSecurityScheme: { openIdConnectUrl: "/discovery" } } }),
  ),
  "card.extended-has-scheme": card((json) => delete json.securitySchemes),
  "card.no-secrets": card((json) => Object.assign(json, { documentationUrl: "https://admin:letmein@docs.example/" })),
  "card.max-age": withoutHeader("cache-control"),
  "card.etag": card((_, reply) => Object.assign(reply.headers, { etag: `"${crypto.randomUUID()}"` })),
  "card.not-modified": {
    cardCall: (call, next) => next({ ...call, headers: { ...call.headers, "if-none-match": '"x"' } }),
  },
  "card.vary": withoutHeader("vary"),
  "card.v03-schema": v03Card((json) => delete json.protocolVersion),
  "card.v03-preferred-transport": v03Card((json) => delete json.preferredTransport),
  "card.v03-main-interface": v03Card((json) => json.additionalInterfaces.shift()),

  "signature.header": signed({ kid: undefined }),
  "signature.base64url": signed({}, ({ signatures: [first] }) =>
    Object.assign(first, { signature: `${first.signature}==` }),
  ),
  "signature.type": signed({ typ: "JWT" }),
  "signature.keys-secure": signed({ jku: "http://keys.example/jwks.json" }),
  "signature.verifies": signed({}, (json) => Object.assign(json, { name: "An impostor" })),

  "interface.answers": {
    call: () => ({ status: 404, headers: { "content-type": "text/html" }, text: "<h1>Not here</h1>" }),
  },
  "tls.encrypted": { options: { production: true } },
  "tls.modern": { tls: { maxVersion: "TLSv1.2" } },
  "tls.no-legacy": { tls: { minVersion: "TLSv1", ciphers: "DEFAULT@SECLEVEL=0" } },
  "tls.hsts": { tls: {} },
};
