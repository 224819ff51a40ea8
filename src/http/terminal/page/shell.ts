import type { CallerAnswer, RunAnswer } from "../protocol.js";
import { type Api, Refusal } from "./api.js";
import { KEY, LineEditor } from "./line-editor.js";
import { errorLine, paint } from "./screen.js";
import type { Terminal } from "./xterm.mjs";

const [ENTER, CTRL_C] = ["\r", "\x03"];
const GREETING = "A read-only shell over your documents. Try ls, tree -L 2 or grep -rn WORD .";

/** One caller's conversation with the server. */
export class Shell {
  private readonly editor: LineEditor;
  /** Keys and commands, each handled when the one before it is done. */
  private readonly waiting: (() => Promise<void>)[] = [];
  private isWorking = false;
  /** The lines of a command that is not yet whole. */
  private pending: string[] = [];
  private running: AbortController | undefined;
  private place: Pick<RunAnswer, "cwd" | "prompt"> & { session?: string };

  constructor(
    private readonly terminal: Terminal,
    private readonly api: Api,
    private readonly caller: CallerAnswer,
  ) {
    this.place = { cwd: caller.mount, prompt: caller.prompt };
    this.editor = new LineEditor(terminal, (line) => api.complete(line, this.place.cwd));
    terminal.onData((data) => this.type(data));
    terminal.attachCustomKeyEventHandler((event) => !this.isForBrowser(event));
    terminal.write(`${paint("muted", GREETING)}\n\n`);
    this.enqueue(async () => this.prompt());
  }

  /** Prints a document, by a command that the user could have typed. */
  show(path: string): void {
    this.enqueue(() => {
      this.pending = [];
      this.editor.replace(`cat ${quote(this.caller.mount.replace(/\/$/, "") + path)}`);
      return this.submit();
    });
    this.terminal.scrollToBottom();
    this.terminal.focus();
  }

  /** Copying, pasting, and Shift-Tab, which is the keyboard's way out of the terminal. */
  private isForBrowser({ key, ctrlKey, shiftKey }: KeyboardEvent): boolean {
    return (ctrlKey && (key === "v" || (key === "c" && this.terminal.hasSelection()))) || (shiftKey && key === "Tab");
  }

  private type(data: string): void {
    if (data === CTRL_C && this.running) {
      this.waiting.length = 0;
      this.running.abort();
      return;
    }
    // A tab inside pasted text asks for no completion.
    const keys = (data.length > 1 ? data.replaceAll("\t", " ") : data).match(KEY) ?? [];
    for (const key of keys) this.enqueue(() => this.press(key));
  }

  private enqueue(step: () => Promise<void>): void {
    this.waiting.push(step);
    if (!this.isWorking) void this.work();
  }

  private async work(): Promise<void> {
    this.isWorking = true;
    while (this.waiting.length > 0 && !this.api.signal.aborted) {
      await this.waiting.shift()?.();
      if (this.waiting.length === 0) await this.editor.draw();
    }
    this.isWorking = false;
  }

  private async press(key: string): Promise<void> {
    if (key === ENTER) return this.submit();
    // A completion that fails leaves the line as it is, and the next command tells why.
    if (key !== CTRL_C) return this.editor.press(key).catch(() => {});
    await this.editor.finish("^C");
    this.pending = [];
    this.prompt();
  }

  private async submit(): Promise<void> {
    this.running = new AbortController();
    const { signal } = this.running;
    const lines = [...this.pending.splice(0), await this.editor.finish()];
    try {
      if (lines.join("").trim()) await this.run(lines, signal);
    } catch (error) {
      if (this.api.signal.aborted) return;
      this.terminal.write(signal.aborted ? "^C\n" : errorLine(error));
    }
    this.running = undefined;
    this.prompt();
  }

  private async run(lines: string[], signal: AbortSignal): Promise<void> {
    const answer = await this.api.run(lines.join("\n"), this.place.session, signal).catch((error) => {
      if (!(error instanceof Refusal && error.code === "not_found")) throw error;
      this.place = { cwd: this.caller.mount, prompt: this.caller.prompt };
      throw new Error("the session has expired, so nothing ran. The next command starts a new one");
    });
    if ("open" in answer) {
      this.pending = lines;
      return;
    }
    const { stdout, stderr, exitCode, ms, session, cwd, prompt } = answer;
    this.place = { session, cwd, prompt };
    const time = ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`;
    const status = paint("muted", exitCode === 0 ? time : `${time} · exit ${exitCode}`);
    this.terminal.write(`${stdout}${paint("error", stderr)}${status}\n`);
  }

  private prompt(): void {
    this.editor.start(paint("accent", this.pending.length > 0 ? "> " : this.place.prompt));
  }
}

/** One shell word, with no control character in it. */
function quote(text: string): string {
  if (/^[\w./@+-]+$/.test(text)) return text;
  const escaped = (control: string) => `'$'\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}''`;
  return `'${text.replaceAll("'", `'\\''`).replace(/\p{Cc}/gu, escaped)}'`;
}
