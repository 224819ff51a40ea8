import type { Block, Candidate } from "../backend/backend.js";
import { joinBlocks, wholeFile } from "../backend/blocks.js";
import { countNewlines, fromBuffer, toBuffer } from "../bytes.js";
import { type ContentFacts, factsOf, NO_NUL } from "../tree/entry.js";

const UTF8_MARK = "\xef\xbb\xbf";
const PIECE_BYTES = 32 * 1024;

export interface Content extends Pick<Candidate, "blocks" | "withContext"> {
  readonly facts: ContentFacts;
}

/** The file as UTF-8 with no byte order mark, or undefined if it is that already. A mark overrules `encoding`. */
export function decode(candidate: Candidate, facts: ContentFacts, encoding: string): Content | undefined {
  const { blocks, withContext } = candidate;
  const [first] = withContext ?? blocks;
  if (first.offset === 0 && !first.ascii && first.text.startsWith(UTF8_MARK)) {
    const shift = UTF8_MARK.length;
    const shifted = (block: Block) =>
      block === first ? { ...block, text: block.text.slice(shift) } : { ...block, offset: block.offset - shift };
    const nulAt = facts.nulAt === NO_NUL ? NO_NUL : facts.nulAt - shift;
    return {
      blocks: blocks.map(shifted),
      withContext: withContext?.map(shifted),
      facts: { size: facts.size - shift, nulAt, utf16: false },
    };
  }
  if (!facts.utf16 && encoding === "auto") return undefined;
  const label = !facts.utf16 ? encoding : first.text.startsWith("\xff") ? "utf-16le" : "utf-16be";
  const content = Buffer.from(new TextDecoder(label).decode(toBuffer(joinBlocks(blocks))));
  return { blocks: wholeFile(fromBuffer(content)), facts: factsOf(content) };
}

/** Cuts up content that came in one long block, such as stdin, so that a search can pause or stop inside it. */
export function inPieces(blocks: readonly Block[]): readonly Block[] {
  if (blocks.length !== 1 || blocks[0].text.length < 8 * PIECE_BYTES) return blocks;
  const [{ text, offset, line: firstLine, ascii }] = blocks;
  const pieces: Block[] = [];
  for (let start = 0, line = firstLine; start < text.length; ) {
    const piece = text.slice(start, text.indexOf("\n", start + PIECE_BYTES) + 1 || text.length);
    pieces.push({ text: piece, offset: offset + start, line, ascii });
    start += piece.length;
    line += countNewlines(piece);
  }
  return pieces;
}

export function splitAtNul(block: Block): Block {
  if (!block.text.includes("\0")) return block;
  // Many times faster than `replaceAll` where most bytes are NUL.
  const bytes = toBuffer(block.text);
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0) bytes[at] = 10;
  return { text: fromBuffer(bytes), offset: block.offset, line: block.line, ascii: block.ascii };
}
