import { createHash } from "node:crypto";
import { type Bytes, fromBuffer, splitLines, toBuffer, toBytes, toText } from "../../../bytes.js";
import { invalid } from "../../../errors.js";
import { readInputs } from "../../inputs.js";
import type { Invocation } from "../../invocation.js";
import { quoteNameIfNeeded } from "../../quote-name.js";
import { defineFilter, expectOperands, forEachInput, readAll } from "./filter.js";
import { parseInteger } from "./values.js";

/* base64, and md5sum and its relatives. */

const BASE64_GROUPS = /[A-Za-z\d+/]*={0,2}/y;

export const base64 = defineFilter(
  {
    usage: "[FILE]\nEncode or decode base64.",
    options: { decode: "-d --decode", lenient: "-i --ignore-garbage", wrap: "-w --wrap=" },
  },
  (call, args) => {
    expectOperands(args.operands, 0, 1);
    const wrap = parseInteger(args.value("wrap") ?? "76", "invalid wrap size");
    return forEachInput(call, args.operands, ({ text }) => {
      if (args.has("decode"))
        return decodeBase64(call, text.replace(args.has("lenient") ? /[^A-Za-z\d+/=]/g : /\n/g, ""));
      const encoded = toBuffer(text).toString("base64");
      if (wrap === 0) return call.write(encoded);
      for (let at = 0; at < encoded.length; at += wrap) call.write(`${encoded.slice(at, at + wrap)}\n`);
    });
  },
);

/** Like GNU, it prints what it can before it fails. */
function decodeBase64(call: Invocation, encoded: Bytes): void {
  for (let at = 0; at < encoded.length; ) {
    BASE64_GROUPS.lastIndex = at;
    const [groups] = BASE64_GROUPS.exec(encoded) as RegExpExecArray;
    call.write(fromBuffer(Buffer.from(groups, "base64")));
    if (groups === "" || groups.length % 4 !== 0) throw invalid("invalid input");
    at += groups.length;
  }
}

export const checksum = defineFilter(
  {
    usage: "[FILE]...\nPrint checksums, or with -c check those that the files list.",
    options: {
      binary: "-b --binary",
      text: "-t --text",
      tag: "--tag",
      check: "-c --check",
      quiet: "--quiet",
      status: "--status",
    },
  },
  async (call, args) => {
    if (args.has("check")) return verify(call, args.operands, args.lastOf("quiet", "status"));
    const mark = args.lastOf("binary", "text") === "binary" ? "*" : " ";
    return forEachInput(call, args.operands, ({ name, text }) => {
      const shown = toBytes(name).replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
      const digest = digestOf(call, text);
      const line = args.has("tag")
        ? `${algorithmOf(call).toUpperCase()} (${shown}) = ${digest}`
        : `${digest} ${mark}${shown}`;
      call.write(`${/[\\\n]/.test(name) ? "\\" : ""}${line}\n`);
    });
  },
);

function algorithmOf(call: Invocation): string {
  return call.name.replace(/sum$/, "");
}

function digestOf(call: Invocation, text: Bytes): string {
  return createHash(algorithmOf(call)).update(text, "latin1").digest("hex");
}

async function verify(
  call: Invocation,
  lists: readonly string[],
  silence: "quiet" | "status" | undefined,
): Promise<number> {
  const texts = await readAll(call, lists);
  if (!texts) return 1;
  const format = new RegExp(`^([\\da-f]{${digestOf(call, "").length}}) [ *]?(.+)\r?$`, "i");
  const lines = texts.flatMap((text) => splitLines(toText(text))).filter((line) => !/^(?:#|$)/.test(line));
  const claims = lines.map((line) => format.exec(line)).filter((claim) => claim !== null);
  if (claims.length === 0)
    throw invalid(`${quoteNameIfNeeded(lists[0] ?? "standard input")}: no properly formatted checksum lines found`);
  let [checked, unread, wrong] = [0, 0, 0];
  for await (const { name, text, problem } of readInputs(
    call,
    claims.map((claim) => claim[2]),
  )) {
    const matches = claims[checked++][1].toLowerCase() === digestOf(call, text) && !problem;
    if (problem) unread++;
    else if (!matches) wrong++;
    if (silence === "status" || (matches && silence)) continue;
    call.write(`${toBytes(name)}: ${matches ? "OK" : "FAILED"}${problem ? " open or read" : ""}\n`);
  }
  const warn = (count: number, one: string, many: string, rest: string) => {
    if (count > 0 && silence !== "status") call.warn(`WARNING: ${count} ${count === 1 ? one : many} ${rest}`);
  };
  warn(lines.length - claims.length, "line is", "lines are", "improperly formatted");
  warn(unread, "listed file", "listed files", "could not be read");
  warn(wrong, "computed checksum", "computed checksums", "did NOT match");
  return Number(unread + wrong > 0);
}
