import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { lacks, workspace } from "./run.js";

/** A script that prints what each shell offers after a line. zsh's own functions work only inside its line editor. */
const ASK = {
  bash: (line) =>
    `source ./script; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _a2a_es; echo \${COMPREPLY[@]}`,
  zsh: (line) =>
    `compdef() {}; compadd() { shift; echo \${(M)@:#$words[-1]*} }; source ./script; words=(${line}); CURRENT=$#words; _a2a_es`,
  fish: (line) => `source ./script; complete -C "${line}"`,
};

test.for(Object.keys(ASK))("%s completes commands and options", async (shell, { skip }) => {
  skip(lacks(shell), `${shell} is not installed`);
  const cli = workspace();
  cli.write("script", (await cli.run(["completion", shell])).out);
  const env = { PATH: process.env.PATH, HOME: cli.path("home") };
  const offered = (line) =>
    execFileSync(shell, ["-c", ASK[shell](line)], { cwd: cli.folder, env, encoding: "utf8" }).trim();
  expect(offered("a2a-es -a host task push-config cr")).toBe("create");
  expect(offered("a2a-es send task --medi")).toBe("--media-type");
});
