import { type Bytes, toBytes } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import type { Entry } from "../../../tree/entry.js";
import { ArgumentParser } from "../../arguments.js";
import { type Files, isDocument } from "../../files.js";
import { modeOf } from "../../fs/document-fs.js";
import type { Command } from "../../invocation.js";
import { quoteName } from "../../quote-name.js";
import { type Layout, layOutNumber, layOutText, layoutOf, unescapeByte } from "./directives.js";
import { BLOCK_BYTES, DEVICE, inodeNumber, linksOf, measure, modeText, ownerOf, sizeOf, usageOf } from "./metadata.js";
import { FULL_ISO, timeFormat } from "./times.js";

const HELP = `Usage: stat [-t] [-c FORMAT | --printf=FORMAT] FILE...
  %n name   %s bytes   %F type   %y time   %Y time in seconds   %a, %A mode
The other directives of GNU stat work too.
`;

const parser = new ArgumentParser({
  format: "-c --format=",
  printf: "--printf=",
  terse: "-t --terse",
  fileSystem: "-f --file-system",
  withoutEffect: "-L --dereference",
  cached: "--cached=",
  help: "--help",
});

const TERSE = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";
const FULL = `  File: %n
  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F
Device: %Hd,%Ld\tInode: %-11i Links: %h
Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)
Access: %x
Modify: %y
Change: %z
 Birth: %w
`;
const ESCAPE = /\\([0-7]{1,3}|x[\da-fA-F]{1,2}|[abfnrtv\\"])/g;
const DIRECTIVE = /%([-+ #0']*)(\d*)(?:\.(\d*))?([HL][dr]|.)/gs;
const FILE_TYPE_BITS = { file: 0o100000, directory: 0o40000 };
const showTime = timeFormat(FULL_ISO);

export const stat: Command = async (call) => {
  const given = parser.parse(call.args);
  if (given.has("help")) {
    call.write(HELP);
    return 0;
  }
  if (given.has("fileSystem")) throw invalid("-f is not supported: for a format, use -c, as in stat -c %s FILE");
  if (given.operands.length === 0) throw invalid("missing operand");
  const format = formatOf(given);
  const entries = await call.files.lookupAll(given.operands);
  await measure(
    call.files,
    entries.filter((entry) => typeof entry !== "string"),
  );
  for (const [place, entry] of entries.entries()) {
    const path = given.operands[place];
    if (typeof entry === "string") {
      call.warnOfPath(path, entry, `cannot statx ${quoteName(path)}`);
      continue;
    }
    const status = { path, entry, files: call.files, links: await linksOf(call.files, entry) };
    call.write(
      format.replace(DIRECTIVE, (_, flags, width, precision, letters) =>
        show(letters, layoutOf(flags, width, precision), status),
      ),
    );
    await call.deadline.pause();
  }
  return entries.some((entry) => typeof entry === "string") ? 1 : 0;
};

function formatOf(given: ReturnType<typeof parser.parse>): Bytes {
  const custom = given.lastOf("format", "printf");
  if (!custom) return given.has("terse") ? TERSE : FULL;
  const typed = toBytes(given.value(custom) as string);
  if (custom === "format") return `${typed}\n`;
  return typed.replace(ESCAPE, (_, code) => (unescapeByte(code) ?? code).replace("%", "%%"));
}

interface Status {
  readonly path: string;
  readonly entry: Entry;
  readonly files: Files;
  readonly links: number;
}

const time = ({ files, entry }: Status) => showTime(files.mtime(entry));
const ownerId = ({ entry }: Status) => ownerOf(entry).id;
const ownerName = ({ entry }: Status) => ownerOf(entry).name;
const zero = () => 0;

const FIELDS: Record<string, (status: Status) => string | number> = {
  a: ({ entry }) => modeOf(entry),
  A: ({ entry }) => modeText(entry),
  b: ({ entry }) => usageOf(entry) / 512,
  B: () => 512,
  d: () => DEVICE,
  D: () => DEVICE,
  Ld: () => DEVICE,
  f: ({ entry }) => FILE_TYPE_BITS[entry.kind] | modeOf(entry),
  F: ({ entry }) =>
    entry.kind === "directory" ? "directory" : entry.size === 0 ? "regular empty file" : "regular file",
  g: ownerId,
  u: ownerId,
  G: ownerName,
  U: ownerName,
  h: ({ links }) => links,
  i: ({ files, entry }) => inodeNumber(files, entry),
  m: ({ files, entry }) => (isDocument(entry) ? files.mount : "/"),
  n: ({ path }) => path,
  N: ({ path }) => quoteName(path),
  o: () => BLOCK_BYTES,
  s: ({ entry }) => sizeOf(entry),
  ...Object.fromEntries(["Hd", "Hr", "Lr", "r", "R", "t", "T"].map((letters) => [letters, zero])),
  ...{ w: time, x: time, y: time, z: time },
  "%": () => "%",
};

function show(letters: string, layout: Layout, status: Status): Bytes {
  if (/[W-Z]/.test(letters)) {
    const milliseconds = status.files.mtime(status.entry);
    const fraction = `.${String(milliseconds % 1000).padStart(3, "0")}`.padEnd(1 + (layout.precision || 9), "0");
    const decimals = layout.precision === undefined ? "" : fraction.slice(0, 1 + (layout.precision || 9));
    return layOutText(Math.floor(milliseconds / 1000) + decimals, { ...layout, precision: undefined });
  }
  const value = FIELDS[letters]?.(status) ?? "?";
  if (typeof value === "string") return layOutText(toBytes(value), layout);
  return layOutNumber(value, letters === "a" ? 8 : /[Df]/.test(letters) ? 16 : 10, layout);
}
