import { type Bytes, toBuffer } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Invocation } from "../../invocation.js";
import { defineFilter, expectOperands, forEachInput } from "./filter.js";
import { escapeLetter, parseChoice, parseInteger, parseOffset } from "./values.js";

/* od, xxd and hexdump, which show single bytes. */

const RADIXES: Record<string, number> = { o: 8, d: 10, u: 10, x: 16 };
const MAX_ROW_BYTES = 4096;

interface Excerpt {
  readonly skip?: number;
  readonly length?: number;
  readonly rowBytes: number;
  /** Print `*` in place of rows that repeat the one before. */
  readonly squeezes?: boolean;
}

/** Prints the inputs as one stream, a row at a time. Resolves to the exit code and the offset where it ended. */
async function dump(
  call: Invocation,
  names: readonly string[],
  excerpt: Excerpt,
  show: (row: Bytes, offset: number) => Bytes,
) {
  const { skip = 0, rowBytes, squeezes } = excerpt;
  const { lineLimit = Infinity } = call.plumbing;
  const length = Math.min(excerpt.length ?? Infinity, squeezes ? Infinity : lineLimit * rowBytes);
  let content = "";
  const span = { unit: "bytes", start: 0, end: skip + length } as const;
  const exitCode = await forEachInput(
    call,
    names,
    ({ text }) => {
      content += text;
    },
    { span },
  );
  const end = Math.min(content.length, skip + length);
  let previous: Bytes | undefined;
  let starred = false;
  for (let at = skip, printed = 0; at < end && printed < lineLimit; at += rowBytes) {
    const row = content.slice(at, Math.min(at + rowBytes, end));
    const repeats = squeezes === true && row === previous;
    if (!repeats || !starred) {
      call.write(repeats ? "*\n" : show(row, at));
      if (++printed % 1024 === 0) await call.deadline.pause();
    }
    starred = repeats;
    previous = row;
  }
  return { exitCode, end };
}

function printable(row: Bytes): Bytes {
  return row.replace(/[^ -~]/g, ".");
}

function inRadix(number: number, radix: number, digits: number): string {
  return number.toString(radix).padStart(digits, "0");
}

function hexGroups(row: Bytes, groupBytes: number): string {
  return toBuffer(row)
    .toString("hex")
    .replace(new RegExp(`.{${2 * groupBytes}}(?!$)`, "g"), "$& ");
}

/** One of od's `-t` types. */
interface CellType {
  readonly size: number;
  readonly width: number;
  readonly showsText: boolean;
  show(row: Buffer, at: number): string;
}

const TYPE_FLAGS = { c: "-c", o1: "-b", o2: "-o", x2: "-x", u2: "-d", d2: "-s", d4: "-i" };

function parseTypes(spec: string): CellType[] {
  if (!/^(?:(?:c|[doux][124]?)z?)+$/.test(spec))
    throw invalid(`unsupported type string ‘${spec}’: use c, or d, o, u or x with a size of 1, 2 or 4`);
  return Array.from(spec.matchAll(/([a-y])(\d?)(z?)/g), ([, letter, digits, z]): CellType => {
    const showsText = z !== "";
    if (letter === "c") return { size: 1, width: 3, showsText, show: (row, at) => CHARACTERS[row[at]] };
    const size = Number(digits || 4);
    const radix = RADIXES[letter];
    const width = (letter === "d" ? -(256 ** size / 2) : 256 ** size - 1).toString(radix).length;
    const show = (row: Buffer, at: number) =>
      inRadix(letter === "d" ? row.readIntLE(at, size) : row.readUIntLE(at, size), radix, radix === 10 ? 1 : width);
    return { size, width, showsText, show };
  });
}

const CHARACTERS = Array.from({ length: 256 }, (_, byte) => {
  const char = String.fromCharCode(byte);
  const letter = byte === 0 ? "0" : escapeLetter(char);
  return letter ? `\\${letter}` : printable(char) === char ? char : inRadix(byte, 8, 3);
});

export const od = defineFilter(
  {
    usage: "[FILE]...\nShow bytes as numbers or characters, as in od -c and od -An -tx1.",
    options: {
      ...TYPE_FLAGS,
      type: "-t --format=",
      radix: "-A --address-radix=",
      skip: "-j --skip-bytes=",
      length: "-N --read-bytes=",
      width: "-w --width[=]",
      all: "-v --output-duplicates",
    },
  },
  async (call, args) => {
    const specs = args.options.flatMap(({ name, value = "" }) =>
      name === "type" ? value : name in TYPE_FLAGS ? name : [],
    );
    const types = parseTypes(specs.join("") || "o2");
    const radix = parseChoice(args.value("radix") ?? "o", "-A", ["d", "o", "x", "n"]);
    const address = (offset: number) => (radix === "n" ? "" : inRadix(offset, RADIXES[radix], radix === "x" ? 6 : 7));
    const rowBytes = args.has("width")
      ? parseInteger(args.value("width") ?? "32", "invalid -w argument", 1, MAX_ROW_BYTES)
      : 16;
    if (types.some(({ size }) => rowBytes % size !== 0))
      throw invalid(`invalid width ${rowBytes}: use a multiple of the type's size`);
    const rowWidth = Math.max(...types.map(({ size, width }) => ((width + 1) * rowBytes) / size));
    const show = (row: Bytes, offset: number) => {
      const padded = toBuffer(row.padEnd(rowBytes, "\0"));
      const lines = types.map(({ size, showsText, show }) => {
        // Cells stretch, so that the rows of several types line up.
        let line = "";
        for (let at = 0; at < row.length; at += size)
          line += show(padded, at).padStart(Math.ceil((rowWidth * (at + size)) / rowBytes) - line.length);
        return showsText ? `${line.padEnd(rowWidth)}  >${printable(row)}<\n` : `${line}\n`;
      });
      return address(offset) + lines.join(" ".repeat(address(0).length));
    };
    const skip = parseOffset(args.value("skip"), "-j") ?? 0;
    const excerpt = { skip, length: parseOffset(args.value("length"), "-N"), rowBytes, squeezes: !args.has("all") };
    const { exitCode, end } = await dump(call, args.operands, excerpt, show);
    if (end < skip) throw invalid("cannot skip past end of combined input");
    if (radix !== "n" && (exitCode === 0 || end > 0)) call.write(`${address(end)}\n`);
    return exitCode;
  },
);

export const xxd = defineFilter(
  {
    usage: "[FILE]\nShow bytes in hexadecimal.",
    options: { length: "-l=", skip: "-s=", columns: "-c=", group: "-g=", plain: "-p", upper: "-u" },
  },
  async (call, args) => {
    expectOperands(args.operands, 0, 1);
    const plain = args.has("plain");
    const rowBytes = parseInteger(
      args.value("columns") ?? (plain ? "30" : "16"),
      "invalid number of columns",
      1,
      MAX_ROW_BYTES,
    );
    const groupBytes =
      (!plain && parseInteger(args.value("group") ?? "2", "invalid group size", 0, MAX_ROW_BYTES)) || rowBytes;
    const hexWidth = 2 * rowBytes + Math.ceil(rowBytes / groupBytes);
    const upper = args.has("upper");
    const show = (row: Bytes, offset: number) => {
      const hex = upper ? hexGroups(row, groupBytes).toUpperCase() : hexGroups(row, groupBytes);
      return plain ? `${hex}\n` : `${inRadix(offset, 16, 8)}: ${hex.padEnd(hexWidth)} ${printable(row)}\n`;
    };
    const excerpt = {
      skip: parseOffset(args.value("skip"), "-s"),
      length: parseOffset(args.value("length"), "-l"),
      rowBytes,
    };
    return 2 * (await dump(call, args.operands, excerpt, show)).exitCode;
  },
);

export const hexdump = defineFilter(
  {
    usage: "[FILE]...\nShow bytes in hexadecimal and as text. -C is required.",
    options: { canonical: "-C --canonical", length: "-n --length=", skip: "-s --skip=", all: "-v --no-squeezing" },
  },
  async (call, args) => {
    if (!args.has("canonical")) throw invalid("only the -C format is supported: add -C, or use od");
    const show = (row: Bytes, offset: number) => {
      const halves = [row.slice(0, 8), row.slice(8)].map((half) => hexGroups(half, 1).padEnd(25));
      return `${inRadix(offset, 16, 8)}  ${halves.join("")}|${printable(row)}|\n`;
    };
    const [skip, length] = [parseOffset(args.value("skip"), "-s"), parseOffset(args.value("length"), "-n")];
    const { exitCode, end } = await dump(
      call,
      args.operands,
      { skip, length, rowBytes: 16, squeezes: !args.has("all") },
      show,
    );
    if (end > 0) call.write(`${inRadix(end, 16, 8)}\n`);
    return exitCode;
  },
);
