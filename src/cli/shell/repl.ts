import { createInterface, type Interface } from "node:readline/promises";
import type { ExecResult, Session } from "../../session/session.js";
import { printable } from "../report.js";
import type { Completer } from "./complete.js";
import { HISTORY_SIZE, loadHistory, saveHistory } from "./history.js";
import { classify } from "./input.js";

/** Reads commands from a terminal or a pipe, and runs each in one session. */
export class Repl {
  private readonly interactive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  /** The lines of a command that is not yet whole. */
  private pending: string[] = [];
  private running: AbortController | undefined;
  private exitCode = 0;

  constructor(
    private readonly session: Session,
    private readonly completer: Completer,
    private readonly print: (result: ExecResult) => void,
  ) {}

  /** Gives the last command's exit code. */
  async run(): Promise<number> {
    const { interactive, completer } = this;
    let history = interactive ? await loadHistory() : [];
    const terminal = interactive && { output: process.stderr, completer, history, historySize: HISTORY_SIZE };
    const lines = createInterface({ input: process.stdin, crlfDelay: Infinity, ...terminal });
    lines.on("history", (latest) => {
      history = latest;
    });
    lines.on("SIGINT", () => this.interrupt(lines));
    try {
      await this.readAll(lines);
    } finally {
      lines.close();
      process.stdin.destroy();
      if (interactive) await saveHistory(history);
    }
    return this.exitCode;
  }

  private async readAll(lines: Interface): Promise<void> {
    let closed = false;
    lines.once("close", () => {
      closed = true;
    });
    this.prompt(lines);
    for await (const line of lines) {
      this.pending.push(line);
      const kind = classify(this.pending.join("\n"));
      if (kind !== "open") await this.execute();
      if (kind === "exit") return;
      if (!closed) this.prompt(lines);
    }
    if (this.interactive) process.stderr.write("\n");
    await this.execute();
  }

  private async execute(): Promise<void> {
    const script = this.pending.splice(0).join("\n");
    if (script.trim() === "") return;
    this.running = new AbortController();
    const result = await this.session.exec(script, { signal: this.running.signal });
    this.running = undefined;
    this.exitCode = result.exitCode;
    this.print(result);
    // Drawing the prompt clears its line, which would erase output that has no final newline.
    if (this.interactive && /[^\n]/.test((result.stderr || result.stdout).slice(-1))) process.stderr.write("\n");
  }

  private interrupt(lines: Interface): void {
    if (this.running) {
      this.running.abort();
      return;
    }
    this.pending = [];
    lines.write(null, { ctrl: true, name: "e" });
    process.stderr.write("^C\n");
    lines.write(null, { ctrl: true, name: "u" });
    this.prompt(lines);
  }

  private prompt(lines: Interface): void {
    if (!this.interactive) return;
    lines.setPrompt(this.pending.length > 0 ? "> " : `grepfs:${printable(this.session.cwd)}$ `);
    lines.prompt();
  }
}
