import { type Bytes, toText } from "../../../bytes.js";
import { type Input, readInputs } from "../../inputs.js";
import { type Invocation, type Outcome, tooMuchOutput } from "../../invocation.js";
import { writeFile } from "../../outputs.js";
import { concatenate } from "../../strings.js";
import { RecordReader } from "./records.js";
import type { Runtime } from "./runtime.js";
import { fatal } from "./values.js";

interface Source {
  readonly reader: RecordReader;
  readonly bytes: number;
  readonly exitCode: number;
}

interface Sink {
  readonly isPipe: boolean;
  unsent: Bytes;
}

const STDOUT_NAMES = new Set(["/dev/stdout", "/dev/fd/1", "-"]);
const STDERR_NAMES = new Set(["/dev/stderr", "/dev/fd/2"]);
/** Each open file or command counts for this much memory, so that their number is bounded too. */
const STREAM_BYTES = 1024;

/** Output, and the files and commands that a program opens. A command gets its input when it is closed. */
export class Streams {
  private readonly sources = new Map<Bytes, Source>();
  private readonly sinks = new Map<Bytes, Sink>();
  private stdin: RecordReader | undefined = undefined;
  private openPipes = 0;
  /** gawk closes its pipes before it flushes its own output, so that waits here while one is open. */
  private held: Bytes = "";
  private errorBytes = 0;

  constructor(
    private readonly call: Invocation,
    private readonly runtime: Runtime,
  ) {}

  print(bytes: Bytes): void {
    if (this.openPipes === 0) this.call.write(bytes);
    else this.held = concatenate(this.held, bytes);
  }

  /** False if `openSink` must come first. */
  printTo(name: Bytes, bytes: Bytes): boolean {
    const sink = this.sinks.get(name);
    if (sink) {
      this.runtime.memory.charge(bytes.length);
      sink.unsent = concatenate(sink.unsent, bytes);
    } else if (STDOUT_NAMES.has(name)) this.print(bytes);
    else if (STDERR_NAMES.has(name)) this.printError(toText(bytes));
    else return name === "/dev/null";
    return true;
  }

  async openSink(name: Bytes, operator: string): Promise<void> {
    if (name === "") throw fatal(`expression for \`${operator}' redirection has null string value`);
    const isPipe = operator === "|";
    if (isPipe) {
      await this.flush();
      this.openPipes++;
    } else await this.save(name, "", operator === ">" ? "replace" : "append");
    this.runtime.memory.charge(STREAM_BYTES + name.length);
    this.sinks.set(name, { isPipe, unsent: "" });
  }

  reader(name: Bytes): RecordReader | undefined {
    return this.sources.get(name)?.reader;
  }

  /** Afterwards `reader` finds it, unless it is a file that cannot be read. */
  async openSource(name: Bytes, operator: string): Promise<void> {
    if (operator === "|") {
      const { stdout, exitCode } = await this.run(name);
      return this.addSource(name, { reader: new RecordReader(stdout, this.runtime), bytes: stdout.length, exitCode });
    }
    for await (const input of readInputs(this.call, [toText(name)], { report: () => {} })) {
      if (input.problem) this.runtime.special.ERRNO.set(input.problem);
      else this.addSource(name, { reader: this.readerOf(input), bytes: input.text.length, exitCode: 0 });
    }
  }

  /** All the names for stdin share one reader. */
  readerOf({ file, text }: Input): RecordReader {
    if (file) return new RecordReader(text, this.runtime);
    this.stdin ??= new RecordReader(text, this.runtime);
    return this.stdin;
  }

  async system(command: Bytes): Promise<number> {
    const { stdout, exitCode } = await this.run(command);
    this.call.write(stdout);
    return exitCode;
  }

  async flush(): Promise<number> {
    this.releaseHeld();
    for (const [name, sink] of this.sinks) {
      if (!sink.isPipe && sink.unsent !== "") await this.save(name, this.takeUnsent(sink), "append");
    }
    return 0;
  }

  /** Resolves to a command's exit code, 0 for a file, and -1 if nothing of that name is open. */
  async close(name: Bytes): Promise<number> {
    const source = this.sources.get(name);
    if (source) this.runtime.memory.charge(-STREAM_BYTES - name.length - source.bytes);
    this.sources.delete(name);
    const sink = this.sinks.get(name);
    if (!sink) return source?.exitCode ?? -1;
    this.releaseHeld();
    return this.closeSink(name, sink);
  }

  async closeAll(): Promise<void> {
    for (const [name, sink] of this.sinks) await this.closeSink(name, sink);
    this.releaseHeld();
  }

  private async closeSink(name: Bytes, sink: Sink): Promise<number> {
    this.sinks.delete(name);
    this.runtime.memory.charge(-STREAM_BYTES - name.length);
    if (!sink.isPipe) {
      await this.save(name, this.takeUnsent(sink), "append");
      return 0;
    }
    this.openPipes--;
    const { stdout, exitCode } = await this.spawn(name, this.takeUnsent(sink));
    this.call.write(stdout);
    return exitCode;
  }

  private addSource(name: Bytes, source: Source): void {
    this.runtime.memory.charge(STREAM_BYTES + name.length + source.bytes);
    this.sources.set(name, source);
  }

  private takeUnsent(sink: Sink): Bytes {
    const { unsent } = sink;
    sink.unsent = "";
    this.runtime.memory.charge(-unsent.length);
    return unsent;
  }

  private releaseHeld(): void {
    this.call.write(this.held);
    this.held = "";
  }

  private printError(text: string): void {
    const { outputBytes } = this.call.host.run;
    // A short write costs more memory than its length.
    this.errorBytes += Math.max(text.length, 32);
    if (this.errorBytes > outputBytes) throw tooMuchOutput(outputBytes);
    this.call.writeError(text);
  }

  private async save(name: Bytes, content: Bytes, mode: "replace" | "append"): Promise<void> {
    const problem = await writeFile(this.call, toText(name), content, mode);
    if (problem) throw fatal(`cannot redirect to \`${toText(name)}': ${problem}`);
  }

  private async run(command: Bytes): Promise<Outcome> {
    await this.flush();
    return this.spawn(command, undefined);
  }

  private async spawn(command: Bytes, stdin: Bytes | undefined): Promise<Outcome> {
    const script = toText(command);
    const words = /^[\w .,:/+-]+$/.test(script) ? script.trim().split(/ +/) : [];
    const isOurs = this.call.host.run.commands.has(words[0]);
    const outcome = await this.call.spawn(isOurs ? words : ["sh", "-c", script], stdin);
    if (outcome.stderr !== "") this.printError(outcome.stderr);
    return outcome;
  }
}
