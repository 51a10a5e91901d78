// Completion scripts, written from the commands as they are declared.
import type { Command } from "commander";
import { shellWord } from "../output/escape.js";

/** What may follow each command, by its path. */
interface Place {
  path: string;
  /** Subcommands, or the choices of an argument. */
  words: string[];
  options: string[];
}

function placesOf(command: Command, path = ""): Place[] {
  const help = command.createHelp();
  const words = [
    ...help.visibleCommands(command).map((each) => each.name()),
    ...command.registeredArguments.flatMap((argument) => argument.argChoices ?? []),
  ];
  const options = help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  return [{ path, words, options }, ...command.commands.flatMap((each) => placesOf(each, `${path}/${each.name()}`))];
}

/** The body of a function for bash and zsh: from the words `typed` and `current`, it sets `offer`. */
function posixLookup(places: Place[], typed: string): string {
  const cases = places.map(
    ({ path, words, options }) => `    "${path}") offer="${words.join(" ")}" flags="${options.join(" ")}" ;;`,
  );
  return `  local place="" word offer flags
  for word in ${typed}; do
    case "$place/$word" in ${places.flatMap(({ path }) => path || []).join("|")}) place="$place/$word" ;; esac
  done
  case "$place" in
${cases.join("\n")}
  esac
  case "$current" in -*) offer="$flags" ;; esac`;
}

function bash(places: Place[]): string {
  return `_a2a_es() {
  local current="\${COMP_WORDS[COMP_CWORD]}"
${posixLookup(places, `"\${COMP_WORDS[@]:1:COMP_CWORD-1}"`)}
  COMPREPLY=($(compgen -W "$offer" -- "$current"))
}
complete -o default -F _a2a_es a2a-es
`;
}

function zsh(places: Place[]): string {
  return `_a2a_es() {
  local current="\${words[CURRENT]}"
${posixLookup(places, `"\${(@)words[2,CURRENT-1]}"`)}
  compadd -- \${=offer} || _files
}
compdef _a2a_es a2a-es
`;
}

function fish(places: Place[]): string {
  const rules = places.map(({ path, words, options }) => {
    const when = `complete -c a2a-es -n ${shellWord(`__a2a_es_at "${path}"`)}`;
    const flags = `${when} ${options.map((option) => `-l ${option.slice(2)}`).join(" ")}\n`;
    return words.length > 0 ? `${flags}${when} -f -a "${words.join(" ")}"\n` : flags;
  });
  return `function __a2a_es_at
  set -l place ""
  for word in (commandline -opc)[2..]
    contains -- "$place/$word" ${places.flatMap(({ path }) => path || []).join(" ")}; and set place "$place/$word"
  end
  test "$place" = "$argv[1]"
end
${rules.join("")}`;
}

const SHELLS = { bash, zsh, fish };

export function complete(shell: keyof typeof SHELLS, program: Command): void {
  process.stdout.write(SHELLS[shell](placesOf(program)));
}
