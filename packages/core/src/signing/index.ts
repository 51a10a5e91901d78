export { type SigningKey, signCard } from "./sign.js";
export { signedBy, type TrustedKey, type Verification, verifyCard } from "./verify.js";
