import { type Bytes, toBytes } from "../../../../bytes.js";
import { invalid } from "../../../../errors.js";
import type { Arguments } from "../../../arguments.js";
import { compileGlob } from "../../../glob.js";
import type { Invocation } from "../../../invocation.js";
import { quoteNameIfNeeded } from "../../../quote-name.js";
import { Lookahead } from "../../paths/lookahead.js";
import { FULL_ISO, timeFormat } from "../../paths/times.js";
import { defineFilter, foldCase } from "../filter.js";
import { escapeLetter, parseChoice, parseInteger } from "../values.js";
import { type Change, findChanges } from "./changes.js";
import { type Comparison, contextFormat, normalFormat, sideBySideFormat, unifiedFormat } from "./formats.js";
import { planSteps, type Side } from "./pairs.js";

const options = {
  brief: "-q --brief",
  reportSame: "-s --report-identical-files",
  unified: "-u",
  unifiedLines: "-U=",
  unifiedLong: "--unified[=]",
  context: "-c",
  contextLines: "-C=",
  contextLong: "--context[=]",
  sideBySide: "-y --side-by-side",
  width: "-W --width=",
  hideCommon: "--suppress-common-lines",
  label: "-L --label=",
  recursive: "-r --recursive",
  newFile: "-N --new-file",
  exclude: "-x --exclude=",
  ignoreCase: "-i --ignore-case",
  ignoreAllSpace: "-w --ignore-all-space",
  ignoreSpaceChange: "-b --ignore-space-change",
  ignoreTrailingSpace: "-Z --ignore-trailing-space",
  ignoreBlankLines: "-B --ignore-blank-lines",
  stripCr: "--strip-trailing-cr",
  text: "-a --text",
  color: "--color[=]",
};
type Args = Arguments<keyof typeof options>;

/** GNU looks for a NUL in the first buffer that it reads. */
const BINARY_SNIFF_BYTES = 4096;
const MAX_WIDTH = 65_536;

export const diff = defineFilter(
  { usage: "OLD NEW\nCompare two files or directories line by line.", options },
  async (call, args) => {
    const { operands } = args;
    if (operands.length < 2) throw invalid(`missing operand after '${call.args.at(-1) ?? "diff"}'`);
    if (operands.length > 2) throw invalid(`extra operand '${operands[2]}'`);
    parseChoice(args.value("color") ?? "auto", "--color", ["auto", "never"]);
    const style = styleOf(args);
    const exclusions = args.values("exclude").map((glob) => compileGlob(glob));
    const steps = await planSteps(call, operands, {
      recursive: args.has("recursive"),
      absentIsEmpty: args.has("newFile"),
      isExcluded: (name) => exclusions.some((matches) => matches(name)),
    });
    if (!steps) return 2;

    const planned = steps.flatMap((step) => ("sides" in step ? step.sides.flatMap(({ entry }) => entry ?? []) : []));
    const lookahead = new Lookahead(planned, (files) => call.files.read(files));
    let differs = false;
    for (const step of steps) {
      if ("note" in step) {
        call.write(toBytes(`${step.note}\n`));
        differs ||= step.differs;
        continue;
      }
      const files = step.sides.flatMap(({ entry }) => entry ?? []);
      for (const file of steps.length > 1 ? files : []) await lookahead.reach(file);
      const contents = await call.files.contents(files);
      const texts = step.sides.map(
        ({ entry, isAbsent }) => (entry ? contents.shift() : isAbsent ? "" : call.plumbing.stdin()) ?? "",
      );
      if (await compareFiles(call, args, style, step, texts)) differs = true;
      await call.deadline.pause();
    }
    return Number(differs);
  },
);

interface Style {
  /** Lines of context. */
  readonly margin: number;
  /** Starts the header line of each file, in the styles that have one. */
  readonly marks?: readonly string[];
  format(comparison: Comparison): Iterable<Bytes>;
}

function styleOf(args: Args): Style {
  const chosen = args.options.filter(({ name }) => /^(?:unified|context|sideBySide)/.test(name));
  if (new Set(chosen.map(({ name }) => name[0])).size > 1) throw invalid("conflicting output style options");
  if (chosen.length === 0) return { margin: 0, format: normalFormat };
  if (args.has("sideBySide")) {
    const width = parseInteger(args.value("width") ?? "130", "invalid width", 1, MAX_WIDTH);
    return { margin: 0, format: (comparison) => sideBySideFormat(comparison, width, !args.has("hideCommon")) };
  }
  const margin = Math.max(...chosen.map(({ value = "3" }) => parseInteger(value, "invalid context length")));
  return chosen[0].name.startsWith("unified")
    ? { margin, marks: ["---", "+++"], format: (comparison) => unifiedFormat(comparison, margin) }
    : { margin, marks: ["***", "---"], format: (comparison) => contextFormat(comparison, margin) };
}

/** Prints the result, and tells whether the files differ. */
async function compareFiles(
  call: Invocation,
  args: Args,
  style: Style,
  { sides, inDirectories }: { sides: readonly Side[]; inDirectories: boolean },
  texts: readonly Bytes[],
): Promise<boolean> {
  const labels = args.values("label");
  const names = sides.map(({ name }, at) => labels[at] ?? name);
  const conclude = (subject: string, verdict: string) =>
    call.write(toBytes(`${subject} ${names.join(" and ")} ${verdict}\n`));
  const isBinary = !args.has("text") && texts.some((text) => text.slice(0, BINARY_SNIFF_BYTES).includes("\0"));
  const isBrief = args.has("brief");
  const listsAll = args.has("sideBySide") && !args.has("hideCommon") && !isBrief && !isBinary;
  const isExact = !args.options.some(({ name }) => /^(?:ignore|stripCr)/.test(name));
  let differs = texts[0] !== texts[1];
  let comparison: Comparison | undefined;
  if (listsAll || (differs && !isBinary && !(isBrief && isExact))) {
    comparison = await compareLines(call, args, texts, style.margin);
    differs = !comparison.changes.every(comparison.isTrivial);
  }
  if (differs && (isBrief || isBinary)) conclude(isBrief ? "Files" : "Binary files", "differ");
  else if (comparison && (differs || listsAll)) {
    if (inDirectories)
      call.write(toBytes(`${["diff", ...switchesOf(call, args), ...names.map(headerName)].join(" ")}\n`));
    for (const [at, mark] of style.marks?.entries() ?? [])
      call.write(toBytes(`${mark} ${labels[at] ?? nameAndTime(sides[at])}\n`));
    for (const piece of style.format(comparison)) call.write(piece);
  }
  if (!differs && args.has("reportSame")) conclude("Files", "are identical");
  return differs;
}

async function compareLines(
  call: Invocation,
  args: Args,
  texts: readonly Bytes[],
  margin: number,
): Promise<Comparison> {
  const lines = texts.map(
    (text): Bytes[] => (args.has("stripCr") ? text.replaceAll("\r\n", "\n") : text).match(/[^\n]*\n|[^\n]+/g) ?? [],
  );
  const normalize = normalizer(args);
  const keys = lines.map((each) => each.map(normalize));
  const ignoresBlanks = args.has("ignoreBlankLines");
  const isTrivial = (change: Change) =>
    ignoresBlanks &&
    change.every(({ start, end }, side) => keys[side].slice(start, end).every((key) => key === "" || key === "\n"));
  return { lines, changes: await findChanges(keys[0], keys[1], margin, call.deadline), isTrivial };
}

function normalizer(args: Args): (line: Bytes) => Bytes {
  const folds = args.has("ignoreCase");
  const inner = args.has("ignoreAllSpace") ? "" : args.has("ignoreSpaceChange") ? " " : undefined;
  const trims = inner !== undefined || args.has("ignoreTrailingSpace");
  return (line) => {
    const key = trims
      ? line.replace(/[\t-\r ]+/g, (run, at) => (at + run.length === line.length ? "" : (inner ?? run)))
      : line;
    return folds ? foldCase(key) : key;
  };
}

function switchesOf(call: Invocation, { operands }: Args): string[] {
  const switches = [...call.args];
  for (const operand of operands) switches.splice(switches.lastIndexOf(operand), 1);
  return switches.map((word) => (word.includes("=") || quoteNameIfNeeded(word) !== word ? `'${word}'` : word));
}

/** A name with a space or a byte outside ASCII is written as a C string. */
function headerName(name: string): string {
  if (!/[^!#-[\]-~]/.test(name)) return name;
  return `"${toBytes(name)
    .replace(/["\\]/g, "\\$&")
    .replace(/[^ -~]/g, (char) => `\\${escapeLetter(char) ?? char.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}

function nameAndTime({ name, entry, isAbsent }: Side): string {
  return `${headerName(name)}\t${timeFormat(FULL_ISO)(isAbsent ? 0 : (entry?.mtime ?? Date.now()))}`;
}
