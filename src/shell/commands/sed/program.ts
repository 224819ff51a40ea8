import type { Bytes } from "../../../bytes.js";
import type { RecordPattern } from "../../record-pattern.js";
import type { Replacement } from "./replacement.js";

export type Address =
  | { readonly type: "line"; readonly line: number }
  | { readonly type: "step"; readonly first: number; readonly step: number }
  | { readonly type: "last" }
  /** Without a pattern, it means the one used last. */
  | { readonly type: "pattern"; readonly pattern: RecordPattern | undefined }
  /** `+N` and `~N`, which only end a range. */
  | { readonly type: "following" | "multiple"; readonly count: number };

export interface Substitution {
  readonly pattern: RecordPattern | undefined;
  readonly replacement: Replacement;
  readonly occurrence: number;
  readonly global: boolean;
  readonly prints: boolean;
}

/** One command. All have the same fields, which keeps the loop that runs them fast. */
export class Instruction {
  name = "";
  from: Address | undefined = undefined;
  to: Address | undefined = undefined;
  negated = false;
  /** The text of a, i and c, a label, or a file name. */
  text: Bytes = "";
  /** The exit code of q and Q, or the width of l. */
  number: number | undefined = undefined;
  /** Where a branch goes, or the first instruction after a block. -1 for an unknown label. */
  target = 0;
  substitution: Substitution | undefined = undefined;
  transliteration: ReadonlyMap<number, Bytes> | undefined = undefined;

  /** A range that starts at a line number and has closed never opens again. */
  range: "waiting" | "open" | "closed" = "waiting";
  /** The last line of an open range whose end is a number. */
  lastLine = 0;

  rewind(): void {
    this.range = this.from?.type === "line" && this.from.line === 0 ? "open" : "waiting";
  }

  get writtenFile(): Bytes | undefined {
    return "wWs".includes(this.name) && this.text !== "" ? this.text : undefined;
  }
}
