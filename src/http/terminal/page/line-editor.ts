import type { CompleteAnswer } from "../protocol.js";
import type { Terminal } from "./xterm.mjs";

/** One key: an escape sequence, a control character, or a run of text. */
export const KEY = /\x1b(?:\[[\d;]*[~A-Z]|O[A-Z]|.)?|\p{Cc}|\P{Cc}+/gsu;
const MAX_LISTED = 200;

/** One line being typed, with the keys of bash. */
export class LineEditor {
  /** The text on each side of the cursor. */
  private before = "";
  private after = "";
  private prompt = "";
  /** How many rows the cursor is below the prompt's first. */
  private depth = 0;
  private readonly history: string[] = [];
  private recalled = 0;
  private draft = "";

  constructor(
    private readonly terminal: Terminal,
    private readonly completions: (line: string) => Promise<CompleteAnswer>,
  ) {}

  /** Starts an empty line where the cursor is. */
  start(prompt: string): void {
    [this.prompt, this.depth, this.recalled] = [prompt, 0, this.history.length];
    this.replace("");
  }

  replace(text: string): void {
    [this.before, this.after] = [text, ""];
  }

  /** Leaves the line on the screen, followed by `mark`, and gives it. */
  async finish(mark = ""): Promise<string> {
    this.replace(this.before + this.after);
    await this.draw();
    this.terminal.write(`${mark}\n`);
    if (!mark && this.before.trim() && this.before !== this.history.at(-1)) this.history.push(this.before);
    return this.before;
  }

  async press(key: string): Promise<void> {
    if (key === "\t") await this.complete();
    else if (/^\P{Cc}/u.test(key)) this.before += key;
    else this.edit(key);
  }

  /** Lets the terminal do the wrapping, since only it knows how wide each character is. */
  async draw(): Promise<void> {
    await this.write(`${this.up(this.depth)}\r\x1b[J`);
    const top = this.terminal.registerMarker();
    const rowsDown = () => {
      const { baseY, cursorY } = this.terminal.buffer.active;
      return baseY + cursorY - top.line;
    };
    // The space takes the cursor to the next row when the text just fills one.
    await this.write(`${this.prompt}${this.before} \b`);
    this.depth = rowsDown();
    const column = Math.min(this.terminal.buffer.active.cursorX, this.terminal.cols - 1);
    if (this.after) {
      await this.write(this.after);
      await this.write(`${this.up(rowsDown() - this.depth)}\x1b[${column + 1}G`);
    }
    top.dispose();
  }

  private edit(key: string): void {
    const { before, after } = this;
    const [last, next] = [/\P{M}?\p{M}*$/u.exec(before)?.[0] ?? "", /^\P{M}?\p{M}*/u.exec(after)?.[0] ?? ""];
    const wordStart = before.trimEnd().lastIndexOf(" ") + 1;
    const wordEnd = before.length + (/^\s*\S*/.exec(after)?.[0].length ?? 0);
    const is = (...keys: string[]) => keys.includes(key);
    if (is("\x1b[D", "\x02")) this.moveTo(before.length - last.length);
    else if (is("\x1b[C", "\x06")) this.moveTo(before.length + next.length);
    else if (is("\x1b[1;5D", "\x1b[1;3D", "\x1bb")) this.moveTo(wordStart);
    else if (is("\x1b[1;5C", "\x1b[1;3C", "\x1bf")) this.moveTo(wordEnd);
    else if (is("\x1b[H", "\x01")) this.moveTo(0);
    else if (is("\x1b[F", "\x05")) this.moveTo(Infinity);
    else if (is("\x1b[A", "\x10")) this.recall(-1);
    else if (is("\x1b[B", "\x0e")) this.recall(1);
    else if (is("\x7f", "\b")) this.before = before.slice(0, before.length - last.length);
    else if (is("\x1b[3~", "\x04")) this.after = after.slice(next.length);
    else if (is("\x17", "\x1b\x7f")) this.before = before.slice(0, wordStart);
    else if (is("\x15")) this.before = "";
    else if (is("\x0b")) this.after = "";
    else if (is("\x0c")) this.terminal.write("\x1b[H\x1b[2J");
  }

  private moveTo(at: number): void {
    const line = this.before + this.after;
    [this.before, this.after] = [line.slice(0, at), line.slice(at)];
  }

  private recall(step: number): void {
    const wanted = this.recalled + step;
    if (wanted < 0 || wanted > this.history.length) return;
    if (this.recalled === this.history.length) this.draft = this.before + this.after;
    this.recalled = wanted;
    this.replace(this.history[wanted] ?? this.draft);
  }

  private async complete(): Promise<void> {
    const { completions, typed } = await this.completions(this.before);
    const shared = [...(completions[0] ?? typed)];
    while (!completions.every((name) => name.startsWith(shared.join("")))) shared.pop();
    const added = shared.join("").slice(typed.length);
    this.before += added;
    if (added || completions.length < 2) return;
    const { before, after } = this;
    const more = completions.length > MAX_LISTED ? `  and ${completions.length - MAX_LISTED} more` : "";
    await this.finish(`\n${completions.slice(0, MAX_LISTED).join("  ")}${more}`);
    [this.before, this.after, this.depth] = [before, after, 0];
  }

  private up(rows: number): string {
    return rows > 0 ? `\x1b[${rows}A` : "";
  }

  private write(text: string): Promise<void> {
    return new Promise((resolve) => this.terminal.write(text, resolve));
  }
}
