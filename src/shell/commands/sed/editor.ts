import type { Block } from "../../../backend/backend.js";
import type { Bytes } from "../../../bytes.js";
import type { Deadline } from "../../../deadline.js";
import { invalid } from "../../../errors.js";
import type { RecordPattern } from "../../record-pattern.js";
import { concatenate, mapCharacters } from "../../strings.js";
import { list } from "./escapes.js";
import { LineReader, type LineWriter } from "./lines.js";
import type { Address, Instruction, Substitution } from "./program.js";
import type { SideFiles } from "./side-files.js";

interface Settings {
  readonly deadline: Deadline;
  readonly quiet: boolean;
  readonly separator: string;
  readonly listWidth: number;
  /** No later line can affect the output. */
  readonly lastLine: number;
}

interface Source {
  readonly name: Bytes;
  readonly blocks: readonly Block[];
  /** No line follows this source's last. */
  readonly isLast: boolean;
  readonly output: LineWriter;
}

type Status = "busy" | "hungry" | "quit";

/** Commands between looks at the clock. One on a long line counts as several. */
const STEPS_PER_TURN = 2048;
/** Values of `next` besides the places in the program. */
const BETWEEN_CYCLES = -1;
const QUIT = -2;

/** Runs a script. It can stop between any two commands, to get the next input or to let other callers run. */
export class Editor {
  exitCode = 0;
  private source!: Source;
  private reader!: LineReader;
  private next = BETWEEN_CYCLES;
  private line = 0;
  private space: Bytes = "";
  private terminated = true;
  private hold: Bytes = "";
  private holdTerminated = true;
  private appended: Bytes | undefined = undefined;
  private replaced = false;
  /** An n or N that needs the first line of the next source. */
  private waiting: Instruction | undefined = undefined;
  private lastPattern: RecordPattern | undefined = undefined;

  constructor(
    private readonly program: readonly Instruction[],
    private readonly settings: Settings,
    private readonly sideFiles: SideFiles,
  ) {}

  /** Starts afresh, as each file does under -s and -i. */
  rewind(): void {
    this.line = 0;
    this.hold = "";
    this.sideFiles.rewind();
    for (const instruction of this.program) instruction.rewind();
  }

  feed(source: Source): void {
    this.source = source;
    this.reader = new LineReader(source.blocks, this.settings.separator);
    this.line += source.blocks[0]?.line ?? 0;
    const { waiting } = this;
    this.waiting = undefined;
    if (waiting) this.advance(waiting);
  }

  run(): Status {
    const { program, reader } = this;
    if (this.waiting) return "hungry";
    for (let credit = STEPS_PER_TURN; credit > 0; credit -= 1 + (this.space.length >> 8)) {
      if (this.next === BETWEEN_CYCLES) {
        if (reader.done || this.line >= this.settings.lastLine) return "hungry";
        this.space = this.read();
        this.next = 0;
      }
      if (this.next === program.length) this.endCycle(true);
      else {
        const instruction = program[this.next++];
        if (this.selects(instruction) === instruction.negated) {
          if (instruction.name === "{") this.next = instruction.target;
        } else if (!this.execute(instruction)) return "hungry";
        if (this.next === QUIT) return "quit";
      }
    }
    return "busy";
  }

  private read(): Bytes {
    this.flushAppended();
    const text = this.reader.next();
    this.terminated = this.reader.terminated;
    this.line++;
    this.replaced = false;
    return text;
  }

  private endCycle(prints: boolean): void {
    if (prints && !this.settings.quiet) this.source.output.writeLine(this.space, this.terminated);
    this.flushAppended();
    this.next = BETWEEN_CYCLES;
  }

  private flushAppended(): void {
    if (this.appended !== undefined) this.source.output.write(this.appended);
    this.appended = undefined;
  }

  private append(text: Bytes): void {
    this.appended = concatenate(this.appended ?? "", text);
  }

  private selects(instruction: Instruction): boolean {
    const { from, to } = instruction;
    if (!from) return true;
    if (!to) return this.matches(from);
    const { line } = this;
    if (instruction.range !== "open") {
      if (from.type === "line" ? instruction.range === "closed" || line < from.line : !this.matches(from)) return false;
      instruction.range = "open";
      if (to.type === "pattern") return true;
      if (to.type === "following") instruction.lastLine = line + to.count;
      if (to.type === "multiple") instruction.lastLine = to.count > 0 ? line + to.count - (line % to.count) : line;
      if (to.type === "line" && line > to.line) {
        instruction.range = "closed";
        return from.type !== "line" || from.line === line;
      }
    }
    const isRelative = to.type === "following" || to.type === "multiple";
    const ends = to.type === "line" ? line >= to.line : isRelative ? line >= instruction.lastLine : this.matches(to);
    if (ends) instruction.range = "closed";
    return to.type !== "line" || line <= to.line;
  }

  private matches(address: Address): boolean {
    switch (address.type) {
      case "line":
        return this.line === address.line;
      case "pattern":
        return this.use(address.pattern).test(this.space);
      case "step":
        return this.line >= address.first && (this.line - address.first) % address.step === 0;
      default:
        return this.reader.done && this.source.isLast;
    }
  }

  private use(pattern: RecordPattern | undefined): RecordPattern {
    this.lastPattern = pattern ?? this.lastPattern;
    if (!this.lastPattern) throw invalid("-e expression #1, char 0: no previous regular expression");
    return this.lastPattern;
  }

  /** False if the command must wait for the next input. */
  private execute(instruction: Instruction): boolean {
    const { output } = this.source;
    const { separator, deadline } = this.settings;
    const { name, text } = instruction;
    switch (name) {
      case "p":
        output.writeLine(this.space, this.terminated);
        break;
      case "s":
        this.substitute(instruction.substitution as Substitution, text);
        break;
      case "d":
        this.endCycle(false);
        break;
      case "{":
        break;
      case "b":
        this.next = instruction.target;
        break;
      case "t":
      case "T":
        if (this.replaced === (name === "t")) this.next = instruction.target;
        this.replaced = false;
        break;
      case "n":
      case "N":
        return this.advance(instruction);
      case "D": {
        const end = this.space.indexOf(separator);
        this.space = this.space.slice(end + 1);
        this.endCycle(false);
        if (end >= 0) this.next = 0;
        break;
      }
      case "P":
        this.writeFirstLine(output);
        break;
      case "a":
        this.append(text);
        break;
      case "i":
      case "c":
        if (text !== "" && (name === "i" || instruction.range !== "open")) output.writeLine(text.slice(0, -1));
        if (name === "c") this.endCycle(false);
        break;
      case "q":
      case "Q":
        if (name === "q") {
          this.append("");
          this.endCycle(true);
        }
        this.exitCode = (instruction.number ?? 0) % 256;
        this.next = QUIT;
        break;
      case "=":
        output.writeLine(String(this.line));
        break;
      case "F":
        output.writeLine(this.source.name);
        break;
      case "l":
        list(this.space, instruction.number ?? this.settings.listWidth, (piece) => {
          deadline.check();
          output.write(piece.replace("\n", separator));
        });
        break;
      case "y":
        this.space = mapCharacters(this.space, deadline, (code) => instruction.transliteration?.get(code));
        break;
      case "r":
      case "R":
      case "w":
      case "W":
        this.useSideFile(name, text);
        break;
      default:
        this.moveText(name);
    }
    return true;
  }

  private advance(instruction: Instruction): boolean {
    if (this.reader.done) {
      if (this.source.isLast) this.endCycle(true);
      else this.waiting = instruction;
      return this.source.isLast;
    }
    if (instruction.name === "N") this.space = concatenate(this.space, this.settings.separator + this.read());
    else {
      if (!this.settings.quiet) this.source.output.writeLine(this.space, this.terminated);
      this.space = this.read();
    }
    return true;
  }

  private substitute({ pattern, replacement, occurrence, global, prints }: Substitution, file: Bytes): void {
    const used = this.use(pattern);
    const { space } = this;
    const last = global ? Infinity : occurrence;
    const result = used.replace(space, occurrence, last, (match) => replacement.expand(used, space, match));
    if (result === undefined) return;
    this.space = result;
    this.replaced = true;
    if (prints) this.source.output.writeLine(result, this.terminated);
    if (file !== "") this.useSideFile("w", file);
  }

  private useSideFile(command: string, file: Bytes): void {
    const { contents, readers, writers } = this.sideFiles;
    if (command === "r") this.append(contents.get(file)?.text ?? "");
    else if (command === "w") writers.get(file)?.writeLine(this.space, this.terminated);
    else if (command === "W") this.writeFirstLine(writers.get(file) as LineWriter);
    else {
      const reader = readers.get(file) as LineReader;
      if (!reader.done) this.append(reader.next() + (reader.terminated ? this.settings.separator : ""));
    }
  }

  private writeFirstLine(writer: LineWriter): void {
    const end = this.space.indexOf(this.settings.separator);
    writer.writeLine(end < 0 ? this.space : this.space.slice(0, end), end >= 0 || this.terminated);
  }

  private moveText(command: string): void {
    const { space, hold, terminated, holdTerminated } = this;
    if (command === "z") this.space = "";
    if (command === "G") this.space = concatenate(space, this.settings.separator + hold);
    if (command === "H") this.hold = concatenate(hold, this.settings.separator + space);
    if (command === "G") this.terminated = holdTerminated;
    if (command === "H") this.holdTerminated = terminated;
    if (command === "g" || command === "x") [this.space, this.terminated] = [hold, holdTerminated];
    if (command === "h" || command === "x") [this.hold, this.holdTerminated] = [space, terminated];
  }
}
