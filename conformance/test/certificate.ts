import { execFileSync } from "node:child_process";

let made: { key: string; cert: string } | undefined;

/** A self-signed certificate for 127.0.0.1. */
export function certificate() {
  const command =
    "req -x509 -newkey rsa:2048 -nodes -keyout - -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  if (!made) {
    const pem = execFileSync("openssl", command.split(" "), { encoding: "utf8", stdio: "pipe" });
    const start = pem.indexOf("-----BEGIN CERTIFICATE");
    made = { key: pem.slice(0, start), cert: pem.slice(start) };
  }
  return made;
}
