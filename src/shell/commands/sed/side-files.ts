import { type Bytes, toText } from "../../../bytes.js";
import type { Problem } from "../../fs/errno.js";
import { type Input, readInputs } from "../../inputs.js";
import { type Invocation, tooMuchOutput } from "../../invocation.js";
import { writeFile } from "../../outputs.js";
import { concatenate } from "../../strings.js";
import { LineReader, LineWriter } from "./lines.js";
import type { Instruction } from "./program.js";

/** The files that a script names in r, R, w and W. */
export class SideFiles {
  readonly contents = new Map<Bytes, Input>();
  readonly readers = new Map<Bytes, LineReader>();
  readonly writers = new Map<Bytes, LineWriter>();
  private readonly written = new Map<string, Bytes>();
  private writtenBytes = 0;

  constructor(
    private readonly call: Invocation,
    private readonly separator: string,
  ) {}

  /** False if a file cannot be written. */
  async open(program: readonly Instruction[]): Promise<boolean> {
    for (const { writtenFile } of program) {
      if (writtenFile === undefined || this.writers.has(writtenFile)) continue;
      const path = toText(writtenFile);
      if (path !== "/dev/stdout" && path !== "/dev/stderr") {
        if (this.reports(path, await writeFile(this.call, path, "", "replace"))) return false;
      }
      this.writers.set(writtenFile, new LineWriter(this.sinkFor(path), this.separator));
    }
    const names = [...new Set(program.filter(({ name }) => name === "r" || name === "R").map(({ text }) => text))];
    if (names.length === 0) return true;
    // sed reads a missing file as an empty one.
    for await (const input of readInputs(this.call, names.map(toText), { report: () => {} })) {
      this.contents.set(names[this.contents.size], input);
    }
    this.rewind();
    return true;
  }

  rewind(): void {
    for (const [name, { blocks }] of this.contents) this.readers.set(name, new LineReader(blocks, this.separator));
  }

  /** False if a file could not be written. */
  async close(): Promise<boolean> {
    for (const [path, text] of this.written) {
      if (this.reports(path, await writeFile(this.call, path, text, "replace"))) return false;
    }
    return true;
  }

  private sinkFor(path: string): (bytes: Bytes) => void {
    if (path === "/dev/stdout") return (bytes) => this.call.write(bytes);
    if (path === "/dev/stderr") return (bytes) => this.call.writeError(toText(bytes));
    return (bytes) => {
      this.writtenBytes += bytes.length;
      if (this.writtenBytes > this.call.host.run.outputBytes) throw tooMuchOutput(this.call.host.run.outputBytes);
      this.written.set(path, concatenate(this.written.get(path) ?? "", bytes));
    };
  }

  private reports(path: string, problem: Problem | undefined): boolean {
    if (problem) this.call.warn(`couldn't open file ${path}: ${problem}`);
    return problem !== undefined;
  }
}
