import type { Bytes } from "../../../bytes.js";
import type { Match } from "../../../search/pattern/pattern.js";
import type { RecordPattern } from "../../record-pattern.js";
import { changeCase, characterWidth, concatenate } from "../../strings.js";
import { byteOf, ESCAPE } from "./escapes.js";

type CaseChange = "U" | "L" | "E" | "u" | "l";

/** Literal bytes, a group number, or a change of case. */
type Part = Bytes | number | { readonly change: CaseChange };

const TOKEN = new RegExp(`${ESCAPE.source}|&|[^\\\\&]+`, "g");

/** The right-hand side of an s command. */
export class Replacement {
  readonly highestGroup: number = 0;
  private readonly parts: Part[];

  constructor(source: Bytes) {
    this.parts = (source.match(TOKEN) ?? []).map(partOf);
    for (const part of this.parts) if (typeof part === "number") this.highestGroup = Math.max(this.highestGroup, part);
  }

  expand(pattern: RecordPattern, text: Bytes, match: Match): Bytes {
    const groups = this.highestGroup > 0 ? pattern.captures(text, match) : undefined;
    let result = "";
    let all: CaseChange = "E";
    let first: CaseChange = "E";
    for (const part of this.parts) {
      if (typeof part === "object") {
        if (part.change === "u" || part.change === "l") first = part.change;
        else [all, first] = [part.change, "E"];
        continue;
      }
      const group = typeof part === "string" ? undefined : groups ? groups[part] : match;
      let piece = typeof part === "string" ? part : group ? text.slice(group.start, group.end) : "";
      if (all !== "E") piece = changeCase(piece, all === "U", pattern.deadline);
      if (first !== "E" && piece !== "") {
        const width = characterWidth(piece, 0);
        piece = changeCase(piece.slice(0, width), first === "u", pattern.deadline) + piece.slice(width);
        first = "E";
      }
      result = concatenate(result, piece);
    }
    return result;
  }
}

function partOf(token: Bytes): Part {
  if (token === "&") return 0;
  if (token[0] !== "\\") return token;
  if (/\d/.test(token[1])) return Number(token[1]);
  if ("ULEul".includes(token[1])) return { change: token[1] as CaseChange };
  return byteOf(token) ?? token[1];
}
