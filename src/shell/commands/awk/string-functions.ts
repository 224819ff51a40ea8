import { type Bytes, isAscii } from "../../../bytes.js";
import type { Match } from "../../../search/pattern/pattern.js";
import type { RecordPattern } from "../../record-pattern.js";
import { concatenate, countCharacters, detach, skipCharacters } from "../../strings.js";
import type { ExpressionCompiler, Thunk } from "./expressions.js";
import { Format } from "./format.js";
import { boundsOf, byContent, byPattern, bySeparator, type Splitter } from "./splitters.js";
import { AwkArray } from "./storage.js";
import { type Expression, isPlace, node, RECORD } from "./syntax.js";
import { fromInput, toNumber, type Value } from "./values.js";

export type Compile = (compiler: ExpressionCompiler, args: readonly Expression[]) => Thunk<Value>;

/** A slice keeps its whole source alive, so one from a string this long is copied. */
const LONG_SOURCE_BYTES = 1 << 16;

function excerpt(text: Bytes, start: number, end: number): Bytes {
  const slice = text.slice(start, end);
  return text.length > LONG_SOURCE_BYTES && 2 * slice.length < text.length ? detach(slice) : slice;
}

/** For work that a loop repeats on the same text. */
function rememberingLast<Result>(work: (text: Bytes) => Result): (text: Bytes) => Result {
  let last: { text: Bytes; result: Result } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: work(text) };
    return last.result;
  };
}

export const length: Compile = (compiler, [subject = RECORD]) => {
  const count = rememberingLast(countCharacters);
  if (!compiler.hasCell(subject)) {
    const text = compiler.text(subject);
    return () => count(text());
  }
  const cell = compiler.cell(subject);
  return () => {
    const { content } = cell();
    return content instanceof AwkArray ? content.cells.size : count(compiler.runtime.text(content));
  };
};

export const substr: Compile = (compiler, args) => {
  const [subject, first, most] = [
    compiler.text(args[0]),
    compiler.number(args[1]),
    args[2] ? compiler.number(args[2]) : undefined,
  ];
  const isPlain = rememberingLast(isAscii);
  return () => {
    const text = subject();
    const skipped = Math.max(0, Math.trunc(first()) - 1) || 0;
    const count = most ? Math.trunc(most()) : Infinity;
    if (!(count >= 1)) return "";
    if (isPlain(text)) return excerpt(text, skipped, skipped + count);
    const start = skipCharacters(text, 0, skipped);
    return excerpt(text, start, most ? skipCharacters(text, start, count) : text.length);
  };
};

export const index: Compile = (compiler, args) => {
  const [subject, needle] = args.map((arg) => compiler.text(arg));
  const { runtime } = compiler;
  return () => {
    const text = runtime.folded(subject());
    const at = text.indexOf(runtime.folded(needle()));
    return at < 0 ? 0 : countCharacters(text.slice(0, at)) + 1;
  };
};

export const sprintf: Compile = (compiler, [first = node("string"), ...rest]) => {
  const [source, values] = [compiler.text(first), rest.map((arg) => compiler.value(arg))];
  const parse = rememberingLast((text) => new Format(text));
  return () => {
    const format = parse(source());
    return format.apply(
      values.map((value) => value()),
      compiler.runtime.text,
    );
  };
};

export const match: Compile = (compiler, args) => {
  const [subject, regex, groups] = [
    compiler.text(args[0]),
    compiler.pattern(args[1]),
    args[2] && compiler.array(args[2]),
  ];
  const { special, text: toText } = compiler.runtime;
  return () => {
    const [text, pattern, array] = [subject(), regex(), groups?.()];
    const startOf = ({ start }: Match) => countCharacters(text.slice(0, start)) + 1;
    const lengthOf = ({ start, end }: Match) => countCharacters(text.slice(start, end));
    const found = pattern.find(text, 0);
    special.RSTART.set(found ? startOf(found) : 0);
    special.RLENGTH.set(found ? lengthOf(found) : -1);
    array?.clear();
    if (!found || !array) return special.RSTART.get();
    for (const [number, group] of pattern.captures(text, found).entries()) {
      if (!group) continue;
      const prefix = number + toText(special.SUBSEP.get());
      array.cell(number).set(fromInput(excerpt(text, group.start, group.end)));
      array.cell(`${prefix}start`).set(startOf(group));
      array.cell(`${prefix}length`).set(lengthOf(group));
    }
    return special.RSTART.get();
  };
};

function splitting(
  compiler: ExpressionCompiler,
  args: readonly Expression[],
  splitter: Thunk<Splitter>,
): Thunk<number> {
  const [subject, pieces, gaps] = [compiler.text(args[0]), compiler.array(args[1]), args[3] && compiler.array(args[3])];
  return () => {
    const text = subject();
    const bounds = boundsOf(splitter(), text);
    const [array, between] = [pieces(), gaps?.()];
    array.clear();
    between?.clear();
    for (let at = 0; at <= bounds.length; at += 2) {
      if (at < bounds.length) array.cell(at / 2 + 1).set(fromInput(excerpt(text, bounds[at], bounds[at + 1])));
      const gap = between && excerpt(text, at === 0 ? 0 : bounds[at - 1], bounds[at] ?? text.length);
      if (gap) between.cell(at / 2).set(fromInput(gap));
    }
    return bounds.length / 2;
  };
}

export const split: Compile = (compiler, args) => {
  const { runtime } = compiler;
  if (!args[2]) return splitting(compiler, args, () => runtime.separatorSplitter);
  if (args[2].type === "regex" && args[2].name !== "") {
    const pattern = compiler.pattern(args[2]);
    return splitting(compiler, args, () => byPattern(pattern()));
  }
  const separator = compiler.text(args[2].type === "regex" ? node("string") : args[2]);
  return splitting(compiler, args, () => bySeparator(separator(), runtime.pattern));
};

export const patsplit: Compile = (compiler, args) => {
  const pattern = compiler.pattern(args[2] ?? node("variable", "FPAT"));
  return splitting(compiler, args, () => byContent(pattern()));
};

/** Literal bytes and group numbers. */
type Template = readonly (Bytes | number)[];

const SUB_TOKENS: Record<string, Template> = {
  "&": [0],
  "\\&": ["&"],
  "\\\\&": ["\\", 0],
  "\\\\\\&": ["\\&"],
  "\\\\\\\\": ["\\\\"],
};

function subTemplate(source: Bytes): Template {
  return source.split(/(\\{0,3}&|\\{4})/).flatMap((token, at) => (at % 2 === 1 ? SUB_TOKENS[token] : token || []));
}

function gensubTemplate(source: Bytes): Template {
  return source.split(/(&|\\[\s\S])/).map((token, at) => {
    if (at % 2 === 0) return token;
    return token === "&" ? 0 : /\d/.test(token) ? Number(token[1]) : token[1];
  });
}

function expand(template: Template, pattern: RecordPattern, text: Bytes, found: Match): Bytes {
  let groups: (Match | undefined)[] | undefined;
  let result = "";
  for (const part of template) {
    if (typeof part === "number" && part > 0) groups ??= pattern.captures(text, found);
    const group = part === 0 ? found : typeof part === "number" ? groups?.[part] : undefined;
    result = concatenate(result, typeof part === "string" ? part : group ? text.slice(group.start, group.end) : "");
  }
  return result;
}

/** sub replaces up to the first match, and gsub up to the last. */
export function substituting(last: number): Compile {
  return (compiler, [regex, replacement, target = RECORD]) => {
    const [pattern, source] = [compiler.pattern(regex), compiler.text(replacement)];
    const place = isPlace(target) ? compiler.place(target) : undefined;
    const constant = place ? undefined : compiler.value(target);
    const parse = rememberingLast(subTemplate);
    return () => {
      const [used, template, into] = [pattern(), parse(source()), place?.()];
      const text = compiler.runtime.text(into ? into.get() : constant?.());
      let count = 0;
      const result = used.replace(text, 1, last, (found) => {
        count++;
        return expand(template, used, text, found);
      });
      if (result !== undefined) into?.set(result);
      return count;
    };
  };
}

export const gensub: Compile = (compiler, [regex, replacement, which, target = RECORD]) => {
  const pattern = compiler.pattern(regex);
  const [source, how, subject] = [replacement, which, target].map((arg) => compiler.text(arg));
  const parse = rememberingLast(gensubTemplate);
  return () => {
    const [used, template, chosen, text] = [pattern(), parse(source()), how(), subject()];
    const first = Math.max(1, Math.trunc(toNumber(chosen)));
    const last = /^g/i.test(chosen) ? Infinity : first;
    return used.replace(text, first, last, (found) => expand(template, used, text, found)) ?? text;
  };
};
