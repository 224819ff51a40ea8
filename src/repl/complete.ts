import type { Session } from "../session/session.js";
import { quote } from "../shell/syntax.js";
import { resolvePath } from "../tree/paths.js";

const WORD = /(?:\\.|[^\s\\'"|&;<>()=])*/g;
const SPECIAL = /[\s\\'"`$|&;<>()[\]{}*?!#~=]/g;

export type Completer = (line: string) => Promise<[completions: string[], word: string]>;

/** Completes the last word of a line as a path, from `session`'s working directory. */
export function completer(lister: Session, session: Pick<Session, "cwd">): Completer {
  return async (line) => {
    const word = line.match(WORD)?.at(-2) ?? "";
    const cut = word.lastIndexOf("/") + 1;
    const folder = resolvePath(session.cwd, word.slice(0, cut).replace(/\\(.)/g, "$1") || ".");
    const typed = word.slice(cut);
    const { stdout } = await lister.exec(`ls -1p${typed.startsWith(".") ? "A" : ""} ${quote(folder)}`);
    const names = stdout
      .split("\n")
      .filter((name) => name !== "" && !/\p{Cc}/u.test(name))
      .map((name) => name.replace(SPECIAL, "\\$&"))
      .filter((name) => name.startsWith(typed));
    return [names.length === 1 && !names[0].endsWith("/") ? [`${names[0]} `] : names, typed];
  };
}
