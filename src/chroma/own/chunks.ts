import { isUtf8 } from "node:buffer";
import { fromBuffer, toBuffer, toBytes } from "../../bytes.js";

/** Escaped, a chunk is at most three times as long, which is within Chroma Cloud's 16,384 bytes. */
const CHUNK_BYTES = 5120;

/** Chroma stores only text, and its filters stop at NUL. So U+EF00 plus a byte stands for that byte. */
const ESCAPE_BASE = 0xef00;
const ESCAPES = Array.from({ length: 256 }, (_, byte) => toBytes(String.fromCharCode(ESCAPE_BASE + byte)));
const ESCAPE = /\xee([\xbc-\xbf])([\x80-\xbf])/g;
/** A run of valid UTF-8 with no NUL and no escape in it, or else one byte. */
const TEXT_OR_BYTE =
  /((?:[^\0\x80-\xff]|[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|\xee[\x80-\xbb]|[\xe1-\xec\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf])+)|./gs;

/** One, unless the block is a long line. */
export function chunkCount(blockBytes: number): number {
  return Math.ceil(blockBytes / CHUNK_BYTES);
}

export function toChunks(block: Buffer): string[] {
  const isText = isUtf8(block) && !block.includes(0);
  return Array.from({ length: chunkCount(block.length) }, (_, at) => {
    const chunk = block.subarray(edge(block, at), edge(block, at + 1));
    if (isText) return chunk.toString();
    const escaped = fromBuffer(chunk).replace(TEXT_OR_BYTE, (found, text) => text ?? ESCAPES[found.charCodeAt(0)]);
    return toBuffer(escaped).toString();
  });
}

/** Escapes make a block longer, which is how it is known to have them. */
export function fromChunks(chunks: readonly string[], blockBytes: number): Buffer {
  const stored = Buffer.from(chunks.join(""));
  if (stored.length === blockBytes) return stored;
  return toBuffer(
    fromBuffer(stored).replace(ESCAPE, (_, high: string, low: string) =>
      String.fromCharCode(((high.charCodeAt(0) & 3) << 6) | (low.charCodeAt(0) & 0x3f)),
    ),
  );
}

/** Where a chunk starts: never inside a character. */
function edge(block: Buffer, chunk: number): number {
  const start = chunk * CHUNK_BYTES;
  if (start >= block.length) return block.length;
  for (let at = start; at >= Math.max(0, start - 3); at--) if ((block[at] & 0xc0) !== 0x80) return at;
  return start;
}
