import { toBytes } from "../../bytes.js";
import { hasAdvice, isNotFound, notFound } from "../advice.js";
import type { Command } from "../invocation.js";

function overview(mount: string): string {
  return `A read-only bash shell over the documents in ${mount}. Only /tmp is writable.

Look around  tree -L 2              ls -l DIR
             find . -iname '*auth*' du -sh DIR
Search       grep -rni 'rate limit' .
             rg -l oauth -g '*.md'  rg -n -C2 'PATTERN' DIR
Rank         search 'how do I log in' DIR
Read         cat FILE               sed -n '40,80p' FILE
             head -n 40 FILE        grep -n '^#' FILE
Cite         url FILE

Paths        ls find tree du stat file xargs realpath basename dirname url
Search       grep egrep fgrep rg search
Text         cat head tail wc sort uniq cut tr nl tac comm paste join diff
Languages    sed awk jq yq
Bash         pipes, globs, $(...), <(...), loops, functions, cd, echo, printf

The directory, variables and functions last from one command to the next.
There is no network, git, editor, python or node.
COMMAND --help lists a command's options.
`;
}

export const help: Command = async (call) => {
  const [name] = call.args;
  if (name === undefined || name.startsWith("-") || name === "help") {
    call.write(toBytes(overview(call.files.mount)));
    return 0;
  }
  if (!call.host.run.commands.has(name) && !hasAdvice(name)) {
    const builtin = await call.spawn(["builtin", "help", name]);
    if (builtin.exitCode === 0) return call.relay(builtin);
  }
  const outcome = await call.spawn(["command", name, "--help"]);
  if (!isNotFound(name, outcome.stderr)) return call.relay(outcome);
  call.writeError(notFound(name));
  return 127;
};
