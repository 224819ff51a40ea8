import { type Bytes, isAscii } from "../bytes.js";
import type { Block } from "./backend.js";

/** Content that was never cut into blocks, in the form that readers take. */
export function wholeFile(text: Bytes): Block[] {
  return text === "" ? [] : [{ text, offset: 0, line: 0, ascii: isAscii(text) }];
}

export function joinBlocks(blocks: readonly Block[]): Bytes {
  let text = "";
  for (const block of blocks) text += block.text;
  return text;
}
