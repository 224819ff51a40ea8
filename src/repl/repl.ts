import { createInterface, type Interface } from "node:readline/promises";
import type { Readable, Writable } from "node:stream";
import type { GrepfsError } from "../errors.js";
import type { Completer } from "./complete.js";
import { promptAt } from "./display.js";
import { classify, MAX_TYPED_LENGTH, typedTooMuch } from "./input.js";

const HISTORY_SIZE = 1000;

interface ReplShell {
  cwd(): string;
  /** Runs a script, prints its output, and gives its exit code. */
  run(script: string, signal: AbortSignal): Promise<number>;
  readonly completer: Completer;
}

interface ReplTerminal {
  readonly input: Readable;
  /** Where the prompt is drawn. Without it, lines are read as from a pipe. */
  readonly screen?: Writable;
  /** Newest first. It is updated in place. */
  readonly history?: string[];
  /** Set for a caller on the network, who must neither fill this process's memory nor suspend it. */
  readonly remote?: { readonly signal: AbortSignal };
}

/** Reads commands from a terminal or a pipe, and runs each in one shell. */
export class Repl {
  private readonly lines: Interface;
  /** The lines of a command that is not yet whole. */
  private pending: string[] = [];
  private running: AbortController | undefined;
  private exitCode = 0;
  private isClosed = false;
  private failure: GrepfsError | undefined;

  constructor(
    private readonly shell: ReplShell,
    private readonly terminal: ReplTerminal,
  ) {
    const { input, screen, history = [], remote } = terminal;
    const editing = screen && { output: screen, terminal: true, completer: shell.completer, history };
    const signal = remote?.signal;
    this.lines = createInterface({ input, crlfDelay: Infinity, historySize: HISTORY_SIZE, signal, ...editing });
    this.lines.on("SIGINT", () => this.interrupt());
    this.lines.once("close", () => {
      this.isClosed = true;
    });
    if (!remote) return;
    // With no listener, readline answers Ctrl-Z by stopping the whole process.
    this.lines.on("SIGTSTP", () => {});
    // Killing and yanking doubles a line in a few keys, so counting the input would not do.
    input.on("keypress", () => this.checkLength(this.lines.line));
  }

  /** Gives the last command's exit code. */
  async run(): Promise<number> {
    try {
      await this.readAll();
    } finally {
      this.lines.close();
    }
    if (this.failure) throw this.failure;
    return this.exitCode;
  }

  private get isStopped(): boolean {
    return Boolean(this.failure || this.terminal.remote?.signal.aborted);
  }

  private async readAll(): Promise<void> {
    this.prompt();
    for await (const line of this.lines) {
      this.pending.push(line);
      const script = this.pending.join("\n");
      this.checkLength(script);
      if (this.isStopped) break;
      const kind = classify(script);
      if (kind !== "open") await this.execute();
      if (kind === "exit") return;
      this.prompt();
    }
    this.terminal.screen?.write("\n");
    if (!this.isStopped) await this.execute();
  }

  private checkLength(command: string): void {
    if (!this.terminal.remote || command.length <= MAX_TYPED_LENGTH) return;
    this.failure = typedTooMuch();
    this.lines.close();
  }

  private async execute(): Promise<void> {
    const script = this.pending.splice(0).join("\n");
    if (script.trim() === "") return;
    this.running = new AbortController();
    this.exitCode = await this.shell.run(script, this.running.signal);
    this.running = undefined;
  }

  private interrupt(): void {
    if (this.running) {
      this.running.abort();
      return;
    }
    this.pending = [];
    this.lines.write(null, { ctrl: true, name: "e" });
    this.terminal.screen?.write("^C\n");
    this.lines.write(null, { ctrl: true, name: "u" });
    this.prompt();
  }

  private prompt(): void {
    if (!this.terminal.screen || this.isClosed) return;
    this.lines.setPrompt(this.pending.length > 0 ? "> " : promptAt(this.shell.cwd()));
    // What was typed while a command ran stays, with the cursor where it was.
    this.lines.prompt(true);
  }
}
