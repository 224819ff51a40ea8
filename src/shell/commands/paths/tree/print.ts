import { type Bytes, toBytes } from "../../../../bytes.js";
import { joinPath } from "../../../../tree/paths.js";
import type { Invocation } from "../../../invocation.js";
import { octalEscape } from "../directives.js";
import { typeMark } from "../metadata.js";
import { detailsOf, sizeDetail } from "./details.js";
import type { Node } from "./nodes.js";
import type { TreeOptions } from "./options.js";

/** An operand. It has no node if it does not exist. */
export interface Top {
  readonly path: string;
  readonly node: Node | undefined;
}

export interface Report {
  directories: number;
  files: number;
  size: number;
}

type Printer = (tops: readonly Top[], report: Report | undefined, given: TreeOptions, call: Invocation) => void;

/** What stands before an entry, before the last entry, and before those under each of them. */
const LINES = {
  unicode: ["├── ", "└── ", "│\u00a0\u00a0 ", "    "].map(toBytes),
  ascii: ["|-- ", "`-- ", "|   ", "    "],
  none: ["", "", "", ""],
};
const PLAIN_NAME = /^[ -~]*$/;

export const printText: Printer = (tops, report, given, call) => {
  const isUnicode = /^utf-?8$/i.test(given.value("charset") ?? "utf-8");
  const [branch, lastBranch, trunk, noTrunk] = LINES[given.has("noIndent") ? "none" : isUnicode ? "unicode" : "ascii"];
  const [fullPaths, marks, detailsFirst] = [given.has("fullPaths"), given.has("marks"), given.has("metadataFirst")];
  const showName = nameFormat(given);
  const details = detailsOf(given, call.files).filter(({ width }) => width !== undefined);
  const detailsText = (node: Node) => {
    const values = details.map(({ show, width = 0 }) => String(show(node)).padStart(width).padEnd(-width));
    return toBytes(`[${values.join(" ")}]  `);
  };
  const printNode = (node: Node, name: string, lead: Bytes, indent: Bytes): void => {
    const start = details.length === 0 ? lead : detailsFirst ? detailsText(node) + lead : lead + detailsText(node);
    call.write(
      `${start}${showName(name)}${marks ? typeMark(node.entry) : ""}${node.error ? `  [${node.error}]` : ""}\n`,
    );
    const { children } = node;
    if (!children) return;
    const middle = indent + branch;
    for (let place = 0; place < children.length; place++) {
      const child = children[place];
      const isLast = place === children.length - 1;
      const childName = fullPaths ? joinPath(name, child.entry.name) : child.entry.name;
      const childIndent = child.children ? indent + (isLast ? noTrunk : trunk) : "";
      printNode(child, childName, isLast ? indent + lastBranch : middle, childIndent);
    }
  };
  for (const { path, node } of tops) {
    if (node) printNode(node, path, "", "");
    else call.write(`${showName(path)}  [error opening dir]\n`);
  }
  if (report) call.write(`\n${reportText(report, given)}\n`);
};

function nameFormat(given: TreeOptions): (name: string) => Bytes {
  const quote = given.has("doubleQuotes") ? '"' : "";
  const showControl = given.has("showControls") ? String : given.has("hideControls") ? () => "?" : octalEscape;
  return (name) => quote + (PLAIN_NAME.test(name) ? name : toBytes(name.replace(/\p{Cc}/gu, showControl))) + quote;
}

function reportText({ directories, files, size }: Report, given: TreeOptions): string {
  const { show, width } = sizeDetail(given);
  const unit = given.lastOf("human", "si") ? "" : " bytes";
  const used = given.has("sum") ? ` ${String(show({ size })).padStart(width)}${unit} used in ` : "";
  const fileCount = given.has("directoriesOnly") ? "" : `, ${files} ${files === 1 ? "file" : "files"}`;
  return `${used}${directories} ${directories === 1 ? "directory" : "directories"}${fileCount}`;
}

export const printJson: Printer = (tops, report, given, call) => {
  const [newline, step] = given.has("noIndent") ? ["", ""] : ["\n", "  "];
  const details = detailsOf(given, call.files);
  const fullPaths = given.has("fullPaths");
  const write = (text: string) => call.write(toBytes(text));
  const printAll = (siblings: readonly Top[], indent: string): void => {
    for (const [place, { path, node }] of siblings.entries()) {
      const fields = {
        type: node?.entry.kind,
        name: path,
        ...(node && Object.fromEntries(details.map(({ key, show }) => [key, show(node)]))),
        contents: !node || node.error ? [{ error: node?.error ?? "error opening dir" }] : undefined,
      };
      write(indent + JSON.stringify(fields).slice(0, -1));
      if (node?.children?.length) {
        write(`,"contents":[${newline}`);
        const nameOf = ({ entry }: Node) => (fullPaths ? joinPath(path, entry.name) : entry.name);
        printAll(
          node.children.map((child) => ({ path: nameOf(child), node: child })),
          indent + step,
        );
        write(`${indent}]`);
      }
      write(`}${place < siblings.length - 1 ? "," : ""}${newline}`);
    }
  };
  write(`[${newline}`);
  printAll(tops, step);
  if (report) {
    const size = given.has("sum") ? report.size : undefined;
    const files = given.has("directoriesOnly") ? undefined : report.files;
    write(`,${newline}${step}${JSON.stringify({ type: "report", size, directories: report.directories, files })}`);
  }
  write(`${newline}]\n`);
};
