import { parse } from "just-bash";
import { GrepfsError, messageOf } from "../errors.js";
import { nameOf } from "../shell/syntax.js";

/** Of a command typed at a server, which parses it after each line, on the thread that serves everyone. */
export const MAX_TYPED_LENGTH = 8192;

/** just-bash accepts these endings, where bash would wait for more. */
const OPEN_ENDING = /(?<!\\)(?:\\\\)*(?:\\|[|&]&[ \t]*|\|[ \t]*)$/;

/** "open": bash would prompt for another line. "exit": the script ends with that command. */
export function classify(script: string): "open" | "exit" | "whole" {
  try {
    const parsed = parse(`${script}\n`);
    const isComment = /^\s*#.*$/.test(script);
    if ((OPEN_ENDING.test(script) && !isComment) || JSON.stringify(parsed).includes('"terminated":false'))
      return "open";
    return parsed.statements.some(
      ({ pipelines: [{ commands }] }) => commands.length === 1 && nameOf(commands[0]) === "exit",
    )
      ? "exit"
      : "whole";
  } catch (error) {
    const atEnd = (error as { token?: { type: string } }).token?.type === "EOF";
    return atEnd || messageOf(error).includes("unexpected EOF") ? "open" : "whole";
  }
}

export function typedTooMuch(): GrepfsError {
  return new GrepfsError("limit_exceeded", `a typed command is at most ${MAX_TYPED_LENGTH} characters: shorten it`);
}
