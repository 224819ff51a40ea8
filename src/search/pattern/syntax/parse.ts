import { GrepfsError } from "../../../errors.js";
import { MAX_PATTERN_BYTES } from "../../../limits.js";
import type { CharSet } from "../char-set.js";
import type { PatternOptions } from "../pattern.js";
import type { Node } from "../tree.js";
import { EcmascriptParser } from "./ecmascript.js";
import { type Parser, tooDeep } from "./parser.js";
import { PerlParser } from "./perl.js";
import { PosixParser } from "./posix.js";
import { RustParser } from "./rust.js";

/** Nodes once every counted repetition is written out. Room for any pattern that has no such repetition. */
const MAX_EXPANDED_NODES = 2 * MAX_PATTERN_BYTES;
/** A level of parentheses can add a group, a choice, a sequence and a repeat. */
const MAX_TREE_DEPTH = 1000;

export interface Parsed {
  readonly tree: Node;
  /** In nodes, with every counted repetition written out. */
  readonly size: number;
  readonly wordChars: CharSet;
  /** The longest match wins, not the first. */
  readonly longest: boolean;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  readonly warnings: readonly string[];
}

export function parsePatterns(patterns: readonly string[], options: PatternOptions): Parsed {
  if (patterns.reduce((bytes, pattern) => bytes + Buffer.byteLength(pattern) + 1, -1) > MAX_PATTERN_BYTES) {
    throw new GrepfsError("limit_exceeded", `the patterns exceed ${MAX_PATTERN_BYTES} bytes: search in several parts`);
  }
  const sources = patterns.map((pattern) => pattern.toWellFormed());
  let parser = createParser(options, options.casing === "insensitive");
  let tree = parser.parse(sources);
  if (options.casing === "smart" && parser.sawLiteral && !parser.sawUpperCase) {
    parser = createParser(options, true);
    tree = parser.parse(sources);
  }
  const size = expandedSize(tree, 0);
  if (size > MAX_EXPANDED_NODES) {
    throw new GrepfsError(
      "limit_exceeded",
      "the pattern is too big once its repetitions are expanded: lower the counts",
    );
  }
  const { wordChars, groupCount, groupNames, warnings } = parser;
  return { tree, size, wordChars, longest: parser instanceof PosixParser, groupCount, groupNames, warnings };
}

function createParser(options: PatternOptions, ignoreCase: boolean): Parser {
  const { syntax, dialect } = options;
  if (syntax === "perl") return new PerlParser(options, ignoreCase);
  if (syntax === "ecmascript") return new EcmascriptParser(options, ignoreCase);
  if (syntax === "rust" || (syntax === "fixed" && dialect === "ripgrep")) return new RustParser(options, ignoreCase);
  return new PosixParser(options, ignoreCase);
}

function expandedSize(node: Node, depth: number): number {
  if (depth > MAX_TREE_DEPTH) throw tooDeep();
  if ("items" in node) return node.items.reduce((size, item) => size + expandedSize(item, depth + 1), 1);
  if (!("body" in node)) return 1;
  const copies = node.type !== "repeat" ? 1 : node.max === Infinity ? Math.max(1, node.min) : node.max;
  return copies * (expandedSize(node.body, depth + 1) + 1);
}
