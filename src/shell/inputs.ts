import type { Block, Span } from "../backend/backend.js";
import { joinBlocks, wholeFile } from "../backend/blocks.js";
import type { Bytes } from "../bytes.js";
import type { FileEntry } from "../tree/entry.js";
import { PROBLEMS, type Problem } from "./fs/errno.js";
import type { Invocation } from "./invocation.js";
import { quoteNameIfNeeded } from "./quote-name.js";

/** Bounds the memory of a command that reads many files. */
const BATCH_BYTES = 32 << 20;
const FIRST_EARLY_BATCH_BYTES = 256 << 10;
/** Generous guesses at what a span costs, which only decide where batches end. */
const LINE_BYTES = 256;
const BLOCK_BYTES = 4096;
const STDIN_NAMES = new Set(["-", "/dev/stdin", "/dev/fd/0"]);

/** What an operand names. With neither `file` nor `problem`, it is stdin. */
export interface Operand {
  /** As typed, and `-` when there was no operand. */
  readonly name: string;
  readonly file?: FileEntry;
  readonly problem?: Problem;
}

/** An operand with its content. One with a `problem` has been reported, and is empty. */
export interface Input extends Operand {
  /** The whole content, or whole lines that cover the span. Stdin and scratch files always come whole. */
  readonly text: Bytes;
  /** The same text in pieces. The first tells where in the file it starts. */
  readonly blocks: readonly Block[];
}

export interface ReadOptions {
  readonly span?: Span;
  /** The command will probably stop after a few lines, so the first batches should be small. */
  readonly stopsEarly?: boolean;
  /** Prints a problem in the tool's words. By default `NAME: path: problem`, as cat does. */
  report?(path: string, problem: Problem): void;
}

/** Looks operands up without reading or reporting anything. No operand means stdin. */
export async function findOperands(call: Invocation, names: readonly string[]): Promise<Operand[]> {
  const operands: Operand[] = [];
  for (const name of names.length > 0 ? names : ["-"]) {
    let found = STDIN_NAMES.has(name) ? undefined : call.files.lookup(name);
    if (found instanceof Promise) found = await found;
    if (typeof found === "string") operands.push({ name, problem: found });
    else if (found?.kind === "directory") operands.push({ name, problem: PROBLEMS.EISDIR });
    else operands.push({ name, file: found });
  }
  return operands;
}

/** Yields one input for each name, in order. Files are fetched in one batch, or in several when they are huge. */
export async function* readInputs(
  call: Invocation,
  names: readonly string[],
  options: ReadOptions = {},
): AsyncGenerator<Input> {
  const operands = await findOperands(call, names);
  const report = options.report ?? ((path, problem) => warnOfInput(call, path, problem));
  let stdinIsUsed = false;
  for (const batch of batchesOf(operands, options)) {
    const contents = await call.files.read(
      batch.flatMap(({ file }) => file ?? []),
      options.span,
    );
    let next = 0;
    for (const { name, file, problem } of batch) {
      let blocks: Block[] = [];
      if (file) blocks = contents[next++];
      else if (problem) report(name, problem);
      else if (!stdinIsUsed) {
        blocks = wholeFile(call.plumbing.stdin() ?? "");
        stdinIsUsed = true;
      }
      const text = joinBlocks(blocks);
      call.deadline.willBlockOn(text.length);
      yield { name, file, problem, blocks, text };
      const pause = call.deadline.pause();
      if (pause) await pause;
    }
  }
}

export function warnOfInput(call: Invocation, path: string, problem: Problem): void {
  call.warnOfPath(path, problem, quoteNameIfNeeded(path));
}

function* batchesOf(operands: readonly Operand[], { span, stopsEarly }: ReadOptions): Generator<Operand[]> {
  const mostPerFile = span ? bytesToCover(span) : Infinity;
  let limit = stopsEarly ? FIRST_EARLY_BATCH_BYTES : BATCH_BYTES;
  for (let start = 0, end = 0; start < operands.length; start = end, limit = Math.min(4 * limit, BATCH_BYTES)) {
    for (let bytes = 0; end < operands.length && bytes < limit; end++) {
      bytes += Math.min(operands[end].file?.size ?? 0, mostPerFile);
    }
    yield operands.slice(start, end);
  }
}

function bytesToCover({ unit, start, end }: Span): number {
  return (start < 0 ? -start : end - start) * (unit === "lines" ? LINE_BYTES : 1) + BLOCK_BYTES;
}
