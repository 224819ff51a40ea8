import { type Bytes, toBytes, toText } from "../../../bytes.js";
import { PROBLEMS } from "../../fs/errno.js";
import { type Input, readInputs } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { unescapeString } from "./escapes.js";
import type { RecordReader } from "./records.js";
import type { Runtime } from "./runtime.js";
import type { Streams } from "./streams.js";
import { fromInput, toNumber } from "./values.js";

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** Carries out `name=value` from the command line. False if the text is not of that form. */
export function assignFromArgument(argument: Bytes, runtime: Runtime, call: Invocation): boolean {
  const [, name, value] = ASSIGNMENT.exec(argument) ?? [];
  if (name) runtime.place(name).set(fromInput(unescapeString(value, (message) => call.warn(`warning: ${message}`))));
  return name !== undefined;
}

/** The files in ARGV, which a program may change until they are reached. */
export class MainInput {
  /** Undefined before the first file and after the last. */
  reader: RecordReader | undefined = undefined;
  isExhausted = false;
  /** A file could not be read, which ends the program. */
  failed = false;
  private index = 0;
  private sawFile = false;
  private prefetched: { names: Bytes[]; next: number; inputs: AsyncGenerator<Input> } | undefined = undefined;

  constructor(
    private readonly call: Invocation,
    private readonly runtime: Runtime,
    private readonly streams: Streams,
  ) {}

  /** The next record of the current file, counted in NR and FNR. */
  next(): Bytes | undefined {
    const record = this.reader?.next();
    if (record === undefined) return undefined;
    const { NR, FNR } = this.runtime.special;
    NR.set(toNumber(NR.get()) + 1);
    FNR.set(toNumber(FNR.get()) + 1);
    return record;
  }

  async openNext(): Promise<void> {
    const { call, runtime } = this;
    this.reader = undefined;
    for (let found = this.nextOperand(this.index); found; found = this.nextOperand(this.index)) {
      const { index, operand } = found;
      this.index = index;
      if (assignFromArgument(operand, runtime, call)) continue;
      this.sawFile = true;
      const input = await this.fetch(operand);
      const { name, problem } = input;
      if (!problem) return this.start(input);
      if (problem === PROBLEMS.EISDIR) call.warn(`warning: command line argument \`${name}' is a directory: skipped`);
      else {
        call.warnOfPath(name, problem, `fatal: cannot open file \`${name}' for reading`);
        this.failed = true;
        return;
      }
    }
    this.isExhausted = this.sawFile;
    if (!this.sawFile) this.start(await this.fetch("-"));
    this.sawFile = true;
  }

  private start(input: Input): void {
    const { FILENAME, FNR, ARGIND } = this.runtime.special;
    this.reader = this.streams.readerOf(input);
    FILENAME.set(toBytes(input.name));
    FNR.set(0);
    ARGIND.set(this.index);
  }

  private nextOperand(after: number): { index: number; operand: Bytes } | undefined {
    const { runtime } = this;
    const count = toNumber(runtime.global("ARGC").get());
    for (let index = after + 1; index < count; index++) {
      const operand = runtime.text(runtime.global("ARGV").array().cells.get(index)?.get());
      if (operand !== "") return { index, operand };
      runtime.deadline.check();
    }
    return undefined;
  }

  /** Fetches all the files still to come along with the first, and again only if the program changes them. */
  private async fetch(name: Bytes): Promise<Input> {
    if (!this.prefetched || this.prefetched.names[this.prefetched.next] !== name) {
      const names = [name];
      for (let found = this.nextOperand(this.index); found; found = this.nextOperand(found.index)) {
        if (!ASSIGNMENT.test(found.operand)) names.push(found.operand);
      }
      const stopsEarly = this.call.plumbing.lineLimit !== undefined;
      const inputs = readInputs(this.call, names.map(toText), { stopsEarly, report: () => {} });
      this.prefetched = { names, next: 0, inputs };
    }
    this.prefetched.next++;
    return (await this.prefetched.inputs.next()).value;
  }
}
