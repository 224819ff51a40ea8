import { isUtf8 } from "node:buffer";
import { type Bytes, isAscii, toBuffer, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { ArgumentParser } from "../../arguments.js";
import { PROBLEMS } from "../../fs/errno.js";
import { type Input, readInputs } from "../../inputs.js";
import type { Command } from "../../invocation.js";
import { hintFor } from "../../suggestions.js";
import { widthOfText } from "../text/width.js";

const HELP =
  "Usage: file [-b] [-i | --mime-type | --mime-encoding] FILE...\nTell text from binary, and name the encoding.\n";

const parser = new ArgumentParser({
  brief: "-b --brief",
  mime: "-i --mime",
  type: "--mime-type",
  encoding: "--mime-encoding",
  noPad: "-N --no-pad",
  separator: "-F --separator=",
  withoutEffect: "-L --dereference -h --no-dereference",
  help: "--help",
});

interface Kind {
  readonly description: string;
  readonly type: string;
  readonly encoding: string;
}

const binary = (description: string, type: string): Kind => ({ description, type, encoding: "binary" });

const SIGNATURES: [RegExp, Kind][] = [
  [/^$/, binary("empty", "inode/x-empty")],
  [/^\x89PNG\r\n/, binary("PNG image data", "image/png")],
  [/^\xff\xd8\xff/, binary("JPEG image data", "image/jpeg")],
  [/^GIF8[79]a/, binary("GIF image data", "image/gif")],
  [/^RIFF.{4}WEBP/s, binary("RIFF (little-endian) data, Web/P image", "image/webp")],
  [/^%PDF-/, binary("PDF document", "application/pdf")],
  [/^\x1f\x8b/, binary("gzip compressed data", "application/gzip")],
  [/^PK\x03\x04/, binary("Zip archive data", "application/zip")],
  [/^\x7fELF/, binary("ELF", "application/x-executable")],
  [/^\xff\xfe/, { description: "Unicode text, UTF-16, little-endian text", type: "text/plain", encoding: "utf-16le" }],
  [/^\xfe\xff/, { description: "Unicode text, UTF-16, big-endian text", type: "text/plain", encoding: "utf-16be" }],
];
const TEXT_FORMATS: [RegExp, name: string, type: string][] = [
  [/^#! ?\/bin\/sh\b/, "POSIX shell script", "text/x-shellscript"],
  [/^#!.*\bbash\b/, "Bourne-Again shell script", "text/x-shellscript"],
  [/^#!.*\bpython/, "Python script", "text/x-script.python"],
  [/^#!.*\bnode\b/, "Node.js script", "application/javascript"],
  [/^\s*<(?:!doctype html|html)/i, "HTML document", "text/html"],
  [/^<\?xml version="1.0"/, "XML 1.0 document", "text/xml"],
];
const NOT_TEXT = /[\0-\x06\x0e-\x19\x1c-\x1f\x7f]/;
/** The real tool judges text by this much of a file, and parses JSON up to the larger size. */
const TEXT_BYTES = 64 << 10;
const READ_BYTES = 1 << 20;
const LONG_LINE = 300;

export const file: Command = async (call) => {
  const given = parser.parse(call.args);
  if (given.has("help")) {
    call.write(HELP);
    return 0;
  }
  if (given.operands.length === 0) throw invalid("missing operand");
  const labelOf = (name: string) => (name === "-" ? "/dev/stdin" : name);
  const widest = given.operands.reduce((most, name) => Math.max(most, widthOfText(labelOf(name))), 0);
  const [showsType, showsEncoding] = [given.lastOf("mime", "type"), given.lastOf("mime", "encoding")];
  const describe = ({ name, problem, text }: Input) => {
    if (problem && problem !== PROBLEMS.EISDIR) return `cannot open \`${name}' (${problem})`;
    const { description, type, encoding } = problem ? binary("directory", "inode/directory") : kindOf(text);
    if (showsType) return showsEncoding ? `${type}; charset=${encoding}` : type;
    return showsEncoding ? encoding : description;
  };
  const span = { unit: "bytes", start: 0, end: READ_BYTES } as const;
  for await (const input of readInputs(call, given.operands, { span, report: () => undefined })) {
    const label = labelOf(input.name);
    const padding = " ".repeat(1 + (given.has("noPad") ? 0 : widest - widthOfText(label)));
    const lead = given.has("brief") ? "" : label + (given.value("separator") ?? ":") + padding;
    call.write(toBytes(`${lead}${describe(input)}\n`));
    if (input.problem) call.writeError(hintFor(call, input.name, input.problem));
  }
  return 0;
};

function kindOf(content: Bytes): Kind {
  const start = content.slice(0, TEXT_BYTES);
  const known = SIGNATURES.find(([signature]) => signature.test(start));
  if (known) return known[1];
  if (NOT_TEXT.test(start)) return binary("data", "application/octet-stream");
  const [encodingName, encoding] = encodingOf(start, content);
  if (isJson(content)) return { description: "JSON text data", type: "application/json", encoding };
  const [, format, type = "text/plain"] = TEXT_FORMATS.find(([signature]) => signature.test(start)) ?? [];
  const text = `${encodingName} text${start.startsWith("#!") ? " executable" : ""}`;
  const description = [format ?? [], text, remarksOn(encoding === "utf-8" ? toText(start) : start)].flat().join(", ");
  return { description, type, encoding };
}

function encodingOf(start: Bytes, content: Bytes): [name: string, encoding: string] {
  if (isAscii(start)) return ["ASCII", "us-ascii"];
  if (!isUtf8(toBuffer(content))) return ["ISO-8859", "iso-8859-1"];
  return [`Unicode text, UTF-8${start.startsWith("\xef\xbb\xbf") ? " (with BOM)" : ""}`, "utf-8"];
}

function isJson(content: Bytes): boolean {
  try {
    return /^\s*[[{]/.test(content) && Boolean(JSON.parse(content));
  } catch {
    return false;
  }
}

function remarksOn(text: string): string[] {
  const longest = text.split(/[\r\n]/).reduce((most, { length }) => Math.max(most, length), 0);
  const endings = Object.entries({ CRLF: /\r\n/, CR: /\r[^\n]/, LF: /(?<!\r)\n/ }).filter(([, ending]) =>
    ending.test(text),
  );
  const terminators = endings.map(([name]) => name).join(", ") || "no";
  return [
    ...(longest > LONG_LINE ? [`with very long lines (${longest})`] : []),
    ...(terminators === "LF" ? [] : [`with ${terminators} line terminators`]),
  ];
}
