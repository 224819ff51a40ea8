import { setImmediate } from "node:timers/promises";

const SLICE_CHARACTERS = 256 * 1024;

const isLong = (value: unknown): value is string => typeof value === "string" && value.length > SLICE_CHARACTERS;

/** An object as JSON. A long string among its fields is encoded in slices, and other callers are served in between. */
export async function encodeJson(value: object): Promise<string | Buffer[]> {
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  if (!fields.some(([, field]) => isLong(field))) return JSON.stringify(value);
  const parts: Buffer[] = [];
  const add = (text: string) => parts.push(Buffer.from(text));
  for (const [name, field] of fields) {
    add(`${parts.length === 0 ? "{" : ","}${JSON.stringify(name)}:`);
    if (isLong(field)) await addInSlices(field, add);
    else add(JSON.stringify(field));
  }
  add("}");
  return parts;
}

/** Joining the parts would hold up other callers. */
export function streamOf(parts: Buffer[]): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(stream) {
      await setImmediate();
      const part = parts.shift();
      if (part) stream.enqueue(part);
      else stream.close();
    },
  });
}

/** A surrogate pair that is split comes out as two escapes, which parse as the pair again. */
async function addInSlices(text: string, add: (text: string) => void): Promise<void> {
  add('"');
  for (let at = 0; at < text.length; at += SLICE_CHARACTERS) {
    await setImmediate();
    add(JSON.stringify(text.slice(at, at + SLICE_CHARACTERS)).slice(1, -1));
  }
  add('"');
}
