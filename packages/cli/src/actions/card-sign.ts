import { writeFileSync } from "node:fs";
import { findCard } from "@a2a-es/client";
import { signCard } from "@a2a-es/core/signing";
import { calculateJwkThumbprint } from "jose";
import { publicHalf, readPrivateKey } from "../cards/keys.js";
import { CliError, messageOf } from "../errors.js";
import { asJson, readText } from "../files.js";
import { safeJson } from "../output/escape.js";

export interface SignFlags {
  key: string;
  kid?: string;
  jku?: string;
  jwksOut?: string;
}

export async function signCardFile(path: string, flags: SignFlags): Promise<void> {
  const document = Object(asJson(readText(path), path));
  await findCard(document).catch((error) => {
    throw new CliError("CARD_INVALID", `${path} is not an Agent Card: ${messageOf(error.cause)}`);
  });
  const key = readPrivateKey(flags.key);
  const kid = flags.kid ?? key.kid ?? (await calculateJwkThumbprint(key));
  const signed = await signCard(document, { ...key, kid, jku: flags.jku });
  if (flags.jwksOut) {
    const keys = [{ ...publicHalf(key), kid, alg: key.alg, use: "sig" }];
    writeFileSync(flags.jwksOut, `${JSON.stringify({ keys }, undefined, 2)}\n`, { flag: "wx" });
  }
  process.stdout.write(`${safeJson(signed, 2)}\n`);
}
