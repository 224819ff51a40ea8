import { quoteName, quoteNameIfNeeded } from "../../../quote-name.js";
import { escapeCharacter } from "../directives.js";
import { chooseWord } from "../words.js";
import type { LsOptions } from "./ls.js";

export type Quoter = (name: string) => string;

const STYLES: Record<string, Quoter> = {
  literal: (name) => name,
  shell: quoteNameIfNeeded,
  "shell-always": quoteName,
  "shell-escape": quoteNameIfNeeded,
  "shell-escape-always": quoteName,
  c: (name) => `"${name.replace(/[\0-\x1f\x7f"\\]/g, escapeCharacter)}"`,
  escape: (name) => name.replace(/[\0- \x7f\\]/g, escapeCharacter),
  locale: (name) => `‘${name.replace(/[\0-\x1f\x7f\\]/g, escapeCharacter)}’`,
};
const FLAGS = { literal: "literal", escape: "escape", doubleQuotes: "c" };

export function quoterOf(given: LsOptions): Quoter {
  const last = given.lastOf("literal", "escape", "doubleQuotes", "quoting") ?? "literal";
  const quote = chooseWord(last === "quoting" ? (given.value(last) as string) : FLAGS[last], "--quoting-style", STYLES);
  if (given.lastOf("hideControls", "showControls") !== "hideControls") return quote;
  return (name) => quote(name).replace(/\p{Cc}/gu, "?");
}
