import { Writable } from "node:stream";

const USUAL_COLUMNS = 80;
const [MIN_COLUMNS, MAX_COLUMNS] = [10, 1000];

/** A client's terminal, as readline expects one. No terminal driver stands between, so newlines need their return. */
export class Screen extends Writable {
  columns = USUAL_COLUMNS;

  constructor(
    columns: number,
    private readonly send: (data: string) => Promise<void>,
  ) {
    super({ decodeStrings: false });
    this.resize(columns);
  }

  /** A client that has no terminal of its own reports 0. */
  resize(columns: number): void {
    const wanted = Math.min(Math.max(columns || USUAL_COLUMNS, MIN_COLUMNS), MAX_COLUMNS);
    if (wanted === this.columns) return;
    this.columns = wanted;
    if (!this.writableNeedDrain) this.emit("resize");
  }

  /** Resolves when the text, and all before it, has been sent. */
  print(text: string): Promise<void> {
    return new Promise((resolve) => this.write(text, () => resolve()));
  }

  override _writev(pieces: { chunk: string }[], done: () => void): void {
    const text = pieces.map(({ chunk }) => chunk).join("");
    void this.send(text.replace(/\r?\n/g, "\r\n")).then(done);
  }
}
