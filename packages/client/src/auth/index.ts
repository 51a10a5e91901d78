export { type Credentials, credentials } from "./credentials.js";
export { login, type OAuthOptions, type Tokens } from "./oauth.js";
