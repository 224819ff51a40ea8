import { type Bytes, countNewlines, isAscii } from "../bytes.js";
import type { Block } from "./backend.js";

const NEWLINE = 0x0a;

/** Content that was never cut into blocks, in the form that readers take. */
export function wholeFile(text: Bytes): Block[] {
  return text === "" ? [] : [{ text, offset: 0, line: 0, ascii: isAscii(text) }];
}

export function joinBlocks(blocks: readonly Block[]): Bytes {
  let text = "";
  for (const block of blocks) text += block.text;
  return text;
}

/** After the last line that fits. A line longer than a block is a block of its own. */
export function endOfBlock(content: Buffer, start: number, blockBytes: number): number {
  if (content.length - start <= blockBytes) return content.length;
  const lastFitting = content.lastIndexOf(NEWLINE, start + blockBytes - 1);
  return (lastFitting >= start ? lastFitting : content.indexOf(NEWLINE, start)) + 1 || content.length;
}

export function countLines(block: Buffer): number {
  return 1 + countNewlines(block.toString("latin1", 0, block.length - 1));
}
