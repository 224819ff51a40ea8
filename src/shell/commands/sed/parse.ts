import type { Bytes } from "../../../bytes.js";
import type { Deadline } from "../../../deadline.js";
import { GrepfsError, invalid } from "../../../errors.js";
import { decodeAt } from "../../../search/pattern/utf8.js";
import { RecordPattern } from "../../record-pattern.js";
import { unescapePattern, unescapeText } from "./escapes.js";
import { type Address, Instruction } from "./program.js";
import { Replacement } from "./replacement.js";

/** The text of one -e, or of the file of one -f. */
export interface ScriptPart {
  readonly text: Bytes;
  readonly file?: string;
}

interface ParseOptions {
  readonly extended: boolean;
  readonly sandbox: boolean;
  readonly deadline: Deadline;
}

const BRACKET = /\[\^?\]?(?:\[([:.=])[^\n]*?\1\]|[^\]\n])*\]/y;
const CHARACTERS = /[\xc2-\xf4][\x80-\xbf]+|[\s\S]/g;
const NO_SHELL = "the e command and the e flag are not supported: pipe the output to the command instead";

export class ScriptParser {
  private readonly source: Bytes;
  private at = 0;
  private readonly program: Instruction[] = [];
  private readonly openBlocks: Instruction[] = [];
  private readonly labels = new Map<Bytes, number>();

  constructor(
    private readonly parts: readonly ScriptPart[],
    private readonly options: ParseOptions,
  ) {
    this.source = parts.map(({ text }) => text).join("\n");
  }

  parse(): Instruction[] {
    for (this.eat(/[\s;]*/y); this.at < this.source.length; this.eat(/[\s;]*/y)) this.command();
    if (this.openBlocks.length > 0) this.fail("unmatched `{'", 0);
    for (const instruction of this.program) {
      const { name, text } = instruction;
      instruction.rewind();
      if ("btT".includes(name)) instruction.target = text === "" ? this.program.length : (this.labels.get(text) ?? -1);
    }
    return this.program;
  }

  private command(): void {
    const instruction = new Instruction();
    this.addresses(instruction);
    instruction.negated = this.eat(/[ \t]*!?[ \t]*/y).includes("!");
    instruction.name = this.source[this.at++] ?? this.fail("missing command");
    const { from, to, name } = instruction;
    if (from?.type === "line" && from.line === 0 && to?.type !== "pattern") {
      this.fail("invalid usage of line address 0");
    }
    if (":#}v".includes(name)) this.mark(instruction);
    else {
      this.program.push(instruction);
      this.operands(instruction);
    }
  }

  /** The commands that do nothing when the script runs. */
  private mark({ name, from }: Instruction): void {
    if (name === "#") {
      if (from) this.fail("comments don't accept any addresses");
      this.eat(/[^\n]*/y);
    } else if (name === ":") {
      if (from) this.fail(": doesn't want any addresses");
      this.labels.set(this.label() || this.fail('":" lacks a label'), this.program.length);
    } else if (name === "}") {
      (this.openBlocks.pop() ?? this.fail("unexpected `}'")).target = this.program.length;
      if (from) this.fail("`}' doesn't want any addresses");
      this.endCommand();
    } else this.label();
  }

  private operands(instruction: Instruction): void {
    const { name } = instruction;
    if (name === "{") this.openBlocks.push(instruction);
    else if ("aic".includes(name)) instruction.text = this.text();
    else if ("btT".includes(name)) instruction.text = this.label();
    else if ("rRwW".includes(name)) instruction.text = this.fileName();
    else if (name === "s") this.substitution(instruction);
    else if (name === "y") this.transliteration(instruction);
    else if ("qQl".includes(name)) {
      if (name !== "l" && instruction.to) this.fail("command only uses one address");
      const digits = this.eat(/[ \t]*\d*/y).trim();
      instruction.number = digits ? Number(digits) : undefined;
      this.endCommand();
    } else if ("=dDFgGhHnNpPxz".includes(name)) this.endCommand();
    else if (name === "e") this.fail(NO_SHELL);
    else this.fail(name === "!" ? "multiple `!'s" : name === "\n" ? "missing command" : `unknown command: \`${name}'`);
  }

  private addresses(instruction: Instruction): void {
    instruction.from = this.address();
    if (!instruction.from || !this.eat(/[ \t]*,[ \t]*/y)) return;
    const relative = this.eat(/[+~]\d*/y);
    if (relative) instruction.to = { type: relative[0] === "+" ? "following" : "multiple", count: +relative.slice(1) };
    else instruction.to = this.address() ?? this.failAtNext("unexpected `,'");
  }

  private address(): Address | undefined {
    const numbers = this.eat(/\d+(?:[ \t]*~[ \t]*\d*)?/y);
    if (numbers) {
      const [first, step] = numbers.split("~").map(Number);
      return step ? { type: "step", first, step } : { type: "line", line: first };
    }
    if (this.eat(/\$/y)) return { type: "last" };
    const delimiter = this.eat(/\/|\\[\s\S]?/y).at(-1);
    if (!delimiter) return undefined;
    const source = this.delimited(delimiter, true) ?? this.fail("unterminated address regex");
    return { type: "pattern", pattern: this.pattern(source, this.eat(/(?:[ \t]*[IM])*/y)) };
  }

  private substitution(instruction: Instruction): void {
    const delimiter = this.source[this.at++];
    const source = this.delimited(delimiter, true) ?? this.fail("unterminated `s' command");
    const replacement = new Replacement(this.delimited(delimiter, false) ?? this.fail("unterminated `s' command"));
    const flags = this.eat(/[gpiImMe\d \t]*/y);
    if (this.eat(/w/y)) instruction.text = this.fileName();
    else this.endCommand("unknown option to `s'");
    if (flags.includes("e")) this.fail(NO_SHELL);
    const repeated = /([gp]).*\1/.exec(flags)?.[1];
    if (repeated) this.fail(`multiple \`${repeated}' options to \`s' command`);
    const [number = "1", another] = flags.match(/\d+/g) ?? [];
    if (another) this.fail("multiple number options to `s' command");
    if (Number(number) === 0) this.fail("number option to `s' command may not be zero");
    const pattern = this.pattern(source, flags);
    if (pattern && replacement.highestGroup > pattern.groupCount) {
      this.fail(`invalid reference \\${replacement.highestGroup} on \`s' command's RHS`);
    }
    const [global, prints] = [flags.includes("g"), flags.includes("p")];
    instruction.substitution = { pattern, replacement, occurrence: Number(number), global, prints };
  }

  private transliteration(instruction: Instruction): void {
    const delimiter = this.source[this.at++];
    const side = () =>
      unescapeText(this.delimited(delimiter, false) ?? this.fail("unterminated `y' command")).match(CHARACTERS) ?? [];
    const [from, to]: Bytes[][] = [side(), side()];
    if (from.length !== to.length) this.fail("strings for `y' command are different lengths");
    instruction.transliteration = new Map(from.map((character, index) => [decodeAt(character, 0), to[index]]));
    this.endCommand();
  }

  private pattern(source: Bytes, flags: string): RecordPattern | undefined {
    const [ignoreCase, multiline] = [/i/i.test(flags), /m/i.test(flags)];
    if (source === "")
      return ignoreCase || multiline ? this.fail("cannot specify modifiers on empty regexp") : undefined;
    const { extended, deadline } = this.options;
    if (extended && /^[*+?{]|(?<![\\[])\(\?(?![^[]*\])/.test(source)) this.fail("Invalid preceding regular expression");
    try {
      return new RecordPattern(unescapePattern(source), { extended, ignoreCase, multiline }, deadline);
    } catch (error) {
      if (error instanceof GrepfsError && error.code === "invalid_input") this.fail(error.message);
      throw error;
    }
  }

  /** Reads up to a delimiter. An escaped delimiter loses its backslash, and one in a pattern's brackets is plain. */
  private delimited(delimiter: string, isPattern: boolean): Bytes | undefined {
    let text = "";
    while (this.at < this.source.length && this.source[this.at] !== "\n") {
      if (isPattern && this.source[this.at] === "[" && delimiter !== "[") {
        const bracket = this.eat(BRACKET);
        if (!bracket) break;
        text += bracket;
        continue;
      }
      const next = this.source[this.at++];
      if (next === delimiter) return text;
      const escaped = next === "\\" ? (this.source[this.at++] ?? "") : "";
      text += escaped === delimiter && (isPattern || escaped !== "&") ? escaped : next + escaped;
    }
    this.eat(/[^\n]*/y);
    return undefined;
  }

  /** The lines of a, i or c, each with its newline. */
  private text(): Bytes {
    this.eat(/[ \t]*/y);
    if (this.at >= this.source.length) this.fail("expected \\ after `a', `c' or `i'");
    this.eat(/\\\n?/y);
    if (this.at >= this.source.length) return "";
    let text = "";
    for (let piece = " "; piece !== ""; text += piece) piece = this.eat(/[^\\\n]+|\\[\s\S]?/y);
    return `${unescapeText(text.replace(/(?<!\\)\\$/, ""))}\n`;
  }

  private label(): Bytes {
    return this.eat(/[ \t]*[^\s;}]*/y).replace(/^[ \t]+/, "");
  }

  private fileName(): Bytes {
    if (this.options.sandbox) this.fail("e/r/w commands disabled in sandbox mode");
    this.eat(/[ \t]*/y);
    return this.eat(/[^\n]*/y) || this.fail("missing filename in r/R/w/W commands");
  }

  private endCommand(complaint = "extra characters after command"): void {
    this.eat(/[ \t\r]*/y);
    if (!"\n;}#".includes(this.source[this.at] ?? "\n")) this.failAtNext(complaint);
  }

  private eat(sticky: RegExp): Bytes {
    sticky.lastIndex = this.at;
    const found = sticky.exec(this.source)?.[0] ?? "";
    this.at += found.length;
    return found;
  }

  private failAtNext(message: string): never {
    this.at++;
    return this.fail(message);
  }

  private fail(message: string, column?: number): never {
    let offset = Math.min(this.at, this.source.length);
    let index = 0;
    while (offset > this.parts[index].text.length) offset -= this.parts[index++].text.length + 1;
    const { text, file } = this.parts[index];
    const place = file
      ? `file ${file} line ${text.slice(0, offset).split("\n").length}`
      : `-e expression #${index + 1}, char ${column ?? offset}`;
    throw invalid(`${place}: ${message}`);
  }
}
