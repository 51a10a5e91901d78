import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { commitAll } from "../test/checkout.js";
import { output, ROOT, temporaryFolder } from "../workspace.js";
import { bumpOf, compare, describe as inWords } from "./compare.js";
import { readSchema } from "./source.js";
import { SCHEMA_FILE, Stage } from "./stage.js";

const schema = readFileSync(join(ROOT, SCHEMA_FILE), "utf8");

describe("a change in plain words, with its bump", () => {
  const stage = new Stage();
  afterAll(() => stage.remove());
  const inTask = (text) => ["message Task {", `message Task { ${text}`];

  test.each([
    ["patch", [/\/\/.*/g, ""], "No differences in the protocol."],
    ["patch", [/^service /m, 'option swift_prefix = "A2A"; $&'], "No differences in the protocol."],
    ["minor", inTask("map<int32, Part> notes = 90;"), "- New field Task.notes (map of int32 to Part, number 90)\n"],
    ["minor", ["enum Role {", "enum Mood { M = 0; } enum Role {"], "- New enum Mood\n\nbuf breaking found nothing."],
    ["minor", ["ROLE_AGENT = 2;", "$& ROLE_TOOL = 90;"], "- New enum value Role.ROLE_TOOL (number 90)"],
    ["minor", ["ROLE_AGENT = 2", "$& [deprecated = true]"], "- Deprecated enum value Role.ROLE_AGENT"],
    [
      "major",
      inTask("string owner = 90 [(google.api.field_behavior) = REQUIRED];"),
      "- New field Task.owner (string, number 90, required) [breaking]",
    ],
    ["major", ['"/message:send"', '"/messages:send"'], "- Removed route POST /message:send of SendMessage [breaking]"],
    ["major", ["string icon_url =", "string logo_url ="], "- Removed field AgentCard.icon_url [breaking]"],
    [
      "major",
      ["repeated Message history", "repeated Part history"],
      /Task.history from \(list of Message, number 5\) to \(list of Part, number 5\).*buf breaking found:\n- Field "5"/s,
    ],
  ])("%s: %j", async (bump, [from, to], words) => {
    const changed = schema.replace(from, to);
    const comparison = await compare(stage, changed, "new.proto");
    expect(comparison.identical).toBe(false);
    expect(inWords(comparison)).toMatch(words);
    expect(bumpOf(comparison)).toBe(bump);
  });

  test.each([
    ["", "new.proto is not a schema of A2A 1.x: it declares no package"],
    [schema.replace("package lf.a2a.v1", "package lf.a2a.v2"), "it declares the package lf.a2a.v2"],
    ["<!DOCTYPE html>\n<title>a2a.proto</title>", "new.proto does not compile:\nnew.proto:1:"],
    [schema.replace(...inTask("Missing missing = 90;")), /new.proto:\d+:\d+:.*Missing/],
  ])("bad file %#", async (text, error) => {
    await expect(compare(stage, text, "new.proto")).rejects.toThrow(error);
  });
});

describe("sources", async () => {
  const folder = temporaryFolder();
  afterAll(() => rmSync(folder, { recursive: true }));
  const repository = join(folder, "A2A #1");
  const git = (...args) => output("git", args, { cwd: repository });
  mkdirSync(join(repository, "specification"), { recursive: true });
  for (const version of ["first", "second"]) {
    writeFileSync(join(repository, "specification/a2a.proto"), version);
    await commitAll(repository);
  }
  await git("tag", "--no-sign", "v1", "HEAD^");
  const url = pathToFileURL(repository).href;
  const firstCommit = (await git("rev-parse", "v1")).trim();
  writeFileSync(join(repository, "specification/a2a.proto"), "uncommitted");
  writeFileSync(join(folder, "windows.proto"), "\ufeffone\r\ntwo\r\n");
  writeFileSync(join(folder, "utf16.proto"), Buffer.from("\ufeffone", "utf16le"));

  test.each([
    ["a file with a BOM and CRLF", "windows.proto", "one\ntwo\n"],
    ["a checkout", "A2A #1", "uncommitted"],
    ["its specification folder", "A2A #1/specification", "uncommitted"],
    ["a URL", url, "second"],
    ["a URL and a branch", `git+${url}#main`, "second"],
    ["a URL and a tag", `${url}#v1`, "first"],
    ["a URL and a commit", `${url}#${firstCommit}`, "first"],
  ])("%s", async (_, source, text) => {
    expect(await readSchema(source, folder)).toBe(text);
  });

  test.each([
    ["a missing file", "missing.proto", "There is no file or folder"],
    ["UTF-16", "utf16.proto", "utf16.proto is not UTF-8 text"],
    ["another folder", ".", "has none of specification/a2a.proto"],
    ["a missing branch", `${url}#nowhere`, "git could not fetch nowhere"],
  ])("%s is refused", async (_, source, error) => {
    await expect(readSchema(source, folder)).rejects.toThrow(error);
  });
});
