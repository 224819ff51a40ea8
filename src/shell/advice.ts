import type { ScriptNode } from "just-bash";
import { forEachCommand, functionsOf, nameOf, wordOf } from "./syntax.js";

/** Commands that agents try and that this shell lacks, with what to do instead. */
const ALTERNATIVES: Record<string, string> = {
  "python python2 python3 node nodejs deno bun perl ruby php lua go java Rscript":
    "no programs run here: use awk, sed or jq, or a bash loop",
  "pip pip3 uv npm npx pnpm yarn cargo apt apt-get brew make gcc cc docker mint":
    "nothing can be installed or built here: read the files with cat, grep and find",
  "curl wget http ssh scp rsync nc ping dig open xdg-open":
    "there is no network: the documents are files here, so try find . -iname '*NAME*' or grep -ril TEXT .",
  "git gh hg svn": "there is no version history: use grep -rn for git grep, and find . -type f for git ls-files",
  "vi vim nvim nano emacs ed code patch": "the files are read-only: view them with cat -n FILE or sed -n '10,40p' FILE",
  "less more most bat batcat glow view": "there is no pager: use cat FILE, head -n 40 FILE or sed -n '10,40p' FILE",
  "fd fdfind locate mlocate plocate fzf": "use find . -iname '*NAME*' or rg --files -g 'GLOB'",
  "ag ack ack-grep ugrep pt sift ripgrep zgrep pcregrep": "use rg PATTERN or grep -rn PATTERN .",
  "man info tldr apropos whatis": "use COMMAND --help, or help for the list of commands",
  "ll la dir vdir exa eza lsd": "use ls -la or tree -L 2",
  "df ncdu dust": "use du -sh PATH",
  "cloc tokei scc": "use find . -type f -name 'GLOB' | xargs wc -l",
  "bc dc": "use $((EXPRESSION)) or awk 'BEGIN { print EXPRESSION }'",
  trap: "there are no traps or signals: put the last step at the end of the script",
  "nice nohup stdbuf": "run the command by itself",
  hd: "use xxd or od -c",
  parallel: "use xargs",
  "sqlite3 psql mysql": "there is no database client: use jq for JSON and awk for tables",
  "sudo su chown chgrp": "permissions cannot change: the documents are read-only, and /tmp is writable",
};

const ADVICE = new Map(
  Object.entries(ALTERNATIVES).flatMap(([names, advice]) => names.split(" ").map((name) => [name, advice] as const)),
);

/** just-bash has other words for the commands that its own options leave out. */
const NOT_FOUND = /^bash: (.+): command not (?:found|available in browser.*)\n(?!hint: )/gm;

export function hasAdvice(name: string): boolean {
  return ADVICE.has(name);
}

/** A line for stderr. */
export function adviceFor(name: string): string {
  return `hint: ${ADVICE.get(name) ?? "run help for the commands that exist here"}\n`;
}

export function notFound(name: string): string {
  return `bash: ${name}: command not found\n${adviceFor(name)}`;
}

export function isNotFound(name: string, stderr: string): boolean {
  return stderr.startsWith(`bash: ${name}: ${name.includes("/") ? "No such file" : "command not "}`);
}

export function withAdvice(stderr: string): string {
  return stderr.replace(NOT_FOUND, (_, name) => notFound(name));
}

/** By its path, because just-bash has a builtin of the same name. */
const HELP = "/bin/help";

/**
 * Has our `help` answer for itself and for the commands that we have advice on, which then follows `2>&1` as well.
 * They are not registered as commands, so `which` and `command -v` still say that they are missing.
 */
export function routeToHelp(script: ScriptNode, isTaken: (name: string) => boolean): void {
  const functions = functionsOf(script);
  forEachCommand(script, (command) => {
    const name = nameOf(command) ?? "";
    if (command.type !== "SimpleCommand" || functions.has(name)) return;
    if (name !== "help" && (!ADVICE.has(name) || isTaken(name))) return;
    if (name !== "help") command.args.unshift(wordOf(name));
    command.name = wordOf(HELP);
  });
}
