import fc from "fast-check";
import { expect, test } from "vitest";
import { fromChunks, toChunks } from "./chunks.js";

test("any bytes come back from chunks that Chroma accepts, and valid text stays searchable", () => {
  const text = fc.constantFrom("a", "é", "😀", "\0", "\uef41", "\ueeff", "\ufeff").map((text) => Buffer.from(text));
  const part = fc.oneof(text, fc.uint8Array({ maxLength: 3 }));
  fc.assert(
    fc.property(fc.array(part, { minLength: 1 }), fc.constantFrom(1, 3000), (parts, times) => {
      const block = Buffer.concat([...Array(times).fill(Buffer.concat(parts)), Buffer.from("né😀dle")]);
      const chunks = toChunks(block);
      for (const chunk of chunks) {
        expect(chunk.isWellFormed() && !chunk.includes("\0") && Buffer.byteLength(chunk) <= 16_384).toBe(true);
      }
      expect(chunks.join("").endsWith("né😀dle")).toBe(true);
      expect(fromChunks(chunks, block.length).equals(block)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});
