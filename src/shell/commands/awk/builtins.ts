import { changeCase } from "../../strings.js";
import { timeFormat } from "../paths/times.js";
import { orderedKeys } from "./order.js";
import type { Runtime } from "./runtime.js";
import { AwkArray } from "./storage.js";
import * as strings from "./string-functions.js";
import { fatal, NumericText, parseLiteral, toNumber, type Value } from "./values.js";

interface Builtin {
  readonly arity: readonly [least: number, most: number];
  /** Absent for those that may wait, which become steps of their own. */
  readonly compile?: strings.Compile;
}

/** A function of its arguments' values. */
function plain(least: number, most: number, work: (values: Value[], runtime: Runtime) => Value): Builtin {
  return {
    arity: [least, most],
    compile: (compiler, args) => {
      const thunks = args.map((arg) => compiler.value(arg));
      return () =>
        work(
          thunks.map((thunk) => thunk()),
          compiler.runtime,
        );
    },
  };
}

function mathematical(work: (number: number) => number): Builtin {
  return plain(1, 1, ([value]) => work(toNumber(value)));
}

function toBits(value: Value): bigint {
  const number = Math.trunc(toNumber(value));
  if (!(number >= 0 && number < Infinity)) throw fatal("negative values are not allowed in bitwise functions");
  return BigInt(number);
}

/** gawk drops the high bits that a double cannot hold. */
function fromBits(bits: bigint): number {
  const lowest = bits & -bits;
  return Number(BigInt.asUintN(64, bits) & (lowest * BigInt(Number.MAX_SAFE_INTEGER)));
}

function bitwise(least: number, most: number, work: (left: bigint, right: bigint) => bigint): Builtin {
  return plain(least, most, (values) => fromBits(values.map(toBits).reduce(work)));
}

function sorting(by: "index" | "value"): Builtin {
  return {
    arity: [1, 3],
    compile: (compiler, [from, into = from, how]) => {
      const [source, target] = [compiler.array(from), compiler.array(into)];
      const order = how ? compiler.text(how) : () => (by === "index" ? "@ind_str_asc" : "@val_type_asc");
      return () => {
        const array = source();
        const keys = orderedKeys(array, order(), compiler.runtime);
        return target().fill(keys.map((key) => (by === "index" ? String(key) : array.cell(key).get())));
      };
    },
  };
}

function inspecting(answer: (type: string) => Value): Builtin {
  return {
    arity: [1, 1],
    compile: (compiler, [subject]) => {
      const cell = compiler.hasCell(subject) ? compiler.cell(subject) : undefined;
      const content = cell ? () => cell().content : compiler.value(subject);
      return () => {
        const found = content();
        if (found === undefined) return answer("untyped");
        return answer(found instanceof AwkArray ? "array" : found instanceof NumericText ? "strnum" : typeof found);
      };
    },
  };
}

const now = () => Math.floor(Date.now() / 1000);

/** A counter passed through a mixing function, so that a seed always gives the same numbers. */
function random(_: Value[], runtime: Runtime): number {
  runtime.random = (runtime.random + 0x9e3779b9) | 0;
  let bits = Math.imul(runtime.random ^ (runtime.random >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

function seedRandom([seed = now()]: Value[], runtime: Runtime): number {
  const previous = runtime.seed;
  runtime.seed = Math.trunc(toNumber(seed));
  runtime.random = runtime.seed | 0;
  return previous;
}

function makeTime([specification]: Value[], { text }: Runtime): number {
  const parts = text(specification).trim().split(/\s+/).map(Number);
  const [year, month, day, hour, minute, second] = parts;
  const time = Date.UTC(year, month - 1, day, hour, minute, second);
  return Number.isNaN(time) ? -1 : time / 1000;
}

function formatTime([format = "%a %b %e %H:%M:%S %Z %Y", time = now()]: Value[], { text }: Runtime): string {
  const date = new Date(toNumber(time) * 1000).getTime();
  return Number.isNaN(date) ? "" : timeFormat(text(format))(date);
}

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    length: { arity: [0, 1], compile: strings.length },
    substr: { arity: [2, 3], compile: strings.substr },
    index: { arity: [2, 2], compile: strings.index },
    match: { arity: [2, 3], compile: strings.match },
    split: { arity: [2, 4], compile: strings.split },
    patsplit: { arity: [2, 4], compile: strings.patsplit },
    sub: { arity: [2, 3], compile: strings.substituting(1) },
    gsub: { arity: [2, 3], compile: strings.substituting(Infinity) },
    gensub: { arity: [3, 4], compile: strings.gensub },
    sprintf: { arity: [1, Infinity], compile: strings.sprintf },
    tolower: plain(1, 1, ([value], { text, deadline }) => changeCase(text(value), false, deadline)),
    toupper: plain(1, 1, ([value], { text, deadline }) => changeCase(text(value), true, deadline)),
    strtonum: plain(1, 1, ([value], { text }) => (typeof value === "number" ? value : parseLiteral(text(value)))),

    int: mathematical(Math.trunc),
    sqrt: mathematical(Math.sqrt),
    exp: mathematical(Math.exp),
    log: mathematical(Math.log),
    sin: mathematical(Math.sin),
    cos: mathematical(Math.cos),
    atan2: plain(2, 2, ([y, x]) => Math.atan2(toNumber(y), toNumber(x))),
    rand: plain(0, 0, random),
    srand: plain(0, 1, seedRandom),
    and: bitwise(2, Infinity, (left, right) => left & right),
    or: bitwise(2, Infinity, (left, right) => left | right),
    xor: bitwise(2, Infinity, (left, right) => left ^ right),
    lshift: bitwise(2, 2, (left, right) => left << (right & 63n)),
    rshift: bitwise(2, 2, (left, right) => left >> (right & 63n)),
    compl: plain(1, 1, ([value]) => fromBits(~toBits(value))),

    asort: sorting("value"),
    asorti: sorting("index"),
    isarray: inspecting((type) => +(type === "array")),
    typeof: inspecting((type) => type),

    systime: plain(0, 0, now),
    mktime: plain(1, 2, makeTime),
    strftime: plain(0, 3, formatTime),

    system: { arity: [1, 1] },
    close: { arity: [1, 2] },
    fflush: { arity: [0, 1] },
  }),
);
