import { GrepfsError } from "../../../errors.js";
import { caseVariants, codeOf, type Folding, foldSet } from "../case-folding.js";
import { CharSet, NEWLINE, NO_CHARS, RETURN } from "../char-set.js";
import { CRLF_END, CRLF_START, LINE_END, LINE_START, TEXT_END, TEXT_START, type WordEdges } from "../edges.js";
import type { PatternOptions } from "../pattern.js";
import { char, choice, edge, type Node, sequence } from "../tree.js";
import { codeOfByte, encode } from "../utf8.js";

const MAX_NESTING = 250;
const MAX_CLASSES = 32_768;

/** The modes that a pattern can switch midway. */
export interface Flags {
  ignoreCase: boolean;
  multiline: boolean;
  dotAll: boolean;
  crlf: boolean;
  unicode: boolean;
  verbose: boolean;
  swapGreed: boolean;
  noCapture: boolean;
}

const LINE_FEED = CharSet.of([NEWLINE]);
export const LINE_BREAKS = CharSet.of([NEWLINE, RETURN]);

/** One node per ASCII literal and folding, so that what is worked out about it lasts from search to search. */
const ASCII_LITERALS: Record<Folding | "exact", Node[]> = { exact: [], ascii: [], posix: [], unicode: [] };

/** What all syntaxes share: the cursor, alternation, groups, and the making of leaves under the current flags. */
export abstract class Parser {
  readonly groupNames = new Map<string, number>();
  readonly warnings: string[] = [];
  groupCount = 0;
  sawLiteral = false;
  sawUpperCase = false;

  protected source = "";
  protected at = 0;
  protected depth = 0;
  /** Groups in earlier patterns, since each pattern counts its back-references from 1. */
  protected groupBase = 0;
  protected flags: Flags;
  protected readonly withinLine: boolean;
  /** Equal leaves are one node, so that the engines work each out once. */
  private readonly leaves = new Map<string, Node>();
  private classCount = 0;

  constructor(
    protected readonly options: PatternOptions,
    ignoreCase: boolean,
  ) {
    this.withinLine = (options.subject ?? "line") === "line";
    this.flags = {
      ignoreCase,
      multiline: options.subject !== "record",
      dotAll: options.dotAll ?? false,
      crlf: options.crlf ?? false,
      unicode: options.unicode ?? true,
      verbose: false,
      swapGreed: false,
      noCapture: false,
    };
  }

  /** The characters that make up a word. */
  abstract get wordChars(): CharSet;
  /** The edges that -w asks for. */
  protected abstract get wordEdges(): WordEdges;
  protected abstract get folding(): Folding;
  /** Reads items up to the end of an alternative. */
  protected abstract branch(): Node;

  parse(patterns: readonly string[]): Node {
    const tree = choice(patterns.map((pattern) => this.parseOne(pattern)));
    if (this.options.extent === "line") return sequence([this.lineStart(), tree, this.lineEnd()]);
    if (this.options.extent !== "word") return tree;
    return sequence([edge(this.wordEdges.noWordBefore), tree, edge(this.wordEdges.noWordAfter)]);
  }

  private parseOne(pattern: string): Node {
    this.source = pattern;
    this.at = 0;
    this.groupBase = this.groupCount;
    if (this.options.syntax === "fixed") return sequence(Array.from(pattern, (it) => this.literal(codeOf(it))));
    const flags = { ...this.flags };
    const tree = this.pattern();
    this.flags = flags;
    return tree;
  }

  protected pattern(): Node {
    return this.alternatives("|");
  }

  protected alternatives(bar: string): Node {
    const branches = [this.branch()];
    while (this.eat(bar)) branches.push(this.branch());
    return choice(branches);
  }

  /** Reads the inside of a group or class. Flags set there end with it. */
  protected nested<Result>(read: () => Result): Result {
    if (++this.depth > MAX_NESTING) throw tooDeep();
    const flags = { ...this.flags };
    const result = read();
    this.flags = flags;
    this.depth--;
    return result;
  }

  protected get done(): boolean {
    return this.at >= this.source.length;
  }

  protected sees(text: string): boolean {
    return this.source.startsWith(text, this.at);
  }

  protected eat(text: string): boolean {
    if (!this.sees(text)) return false;
    this.at += text.length;
    return true;
  }

  /** Consumes a match of a sticky regex. */
  protected eatMatch(regex: RegExp): RegExpExecArray | null {
    regex.lastIndex = this.at;
    const match = regex.exec(this.source);
    if (match) this.at = regex.lastIndex;
    return match;
  }

  /** Consumes one character. */
  protected next(): string {
    const start = this.at;
    this.at += (this.source.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
    return this.source.slice(start, this.at);
  }

  protected fail(message: string): never {
    throw new GrepfsError("invalid_input", message);
  }

  /** Records a literal for smart case. */
  protected note(code: number): void {
    this.sawLiteral = true;
    if (this.options.casing !== "smart" || code > 0x10ffff) return;
    const text = String.fromCodePoint(code);
    this.sawUpperCase ||= text !== text.toLowerCase();
  }

  protected literal(code: number): Node {
    this.note(code);
    const folding = this.flags.ignoreCase ? this.folding : "exact";
    if (code === NEWLINE || code === RETURN) return this.byte(code);
    if (code < 128) {
      ASCII_LITERALS[folding][code] ??= literalNode(code, folding);
      return ASCII_LITERALS[folding][code];
    }
    if (!this.flags.unicode) {
      return sequence(Array.from(encode(code), (byte) => this.byte(codeOf(byte))));
    }
    return this.leaf(folding + code, () => literalNode(code, folding));
  }

  private byte(byte: number): Node {
    return this.leaf(`byte${byte}`, () => this.chars(CharSet.of([codeOfByte(byte)])));
  }

  private leaf(key: string, make: () => Node): Node {
    const node = this.leaves.get(key) ?? make();
    this.leaves.set(key, node);
    return node;
  }

  /** The node for a class that was read from `start` up to here. */
  protected classFrom(start: number, set: CharSet): Node {
    if (++this.classCount > MAX_CLASSES) {
      throw new GrepfsError("limit_exceeded", `the patterns hold over ${MAX_CLASSES} classes: search in several parts`);
    }
    const { ignoreCase, unicode, verbose } = this.flags;
    return this.leaf(`${ignoreCase}${unicode}${verbose}${this.source.slice(start, this.at)}`, () => this.chars(set));
  }

  /** The characters that no match may hold. */
  protected get terminators(): CharSet {
    return this.withinLine ? LINE_FEED : NO_CHARS;
  }

  protected chars(set: CharSet): Node {
    const bytewise = !this.flags.unicode && set.hasWide;
    return char(new CharSet(set.ascii & ~this.terminators.ascii, set.wide, bytewise));
  }

  protected folded(set: CharSet): CharSet {
    return this.flags.ignoreCase ? foldSet(set, this.folding) : set;
  }

  protected negatedIf(negated: boolean, set: CharSet): CharSet {
    return negated ? set.complement(!this.flags.unicode) : set;
  }

  protected dot(all = this.flags.dotAll): Node {
    const stops = all ? NO_CHARS : this.dotStops;
    return this.leaf(`dot${stops.ascii}${this.flags.unicode}`, () => this.chars(this.negatedIf(true, stops)));
  }

  protected get dotStops(): CharSet {
    return this.flags.crlf ? LINE_BREAKS : LINE_FEED;
  }

  protected textStart(): Node {
    return edge(this.withinLine ? LINE_START : TEXT_START);
  }

  protected textEnd(): Node {
    return edge(this.withinLine ? LINE_END : TEXT_END);
  }

  protected lineStart(): Node {
    return this.flags.multiline ? edge(this.flags.crlf ? CRLF_START : LINE_START) : this.textStart();
  }

  protected lineEnd(): Node {
    return this.flags.multiline ? edge(this.flags.crlf ? CRLF_END : LINE_END) : this.textEnd();
  }
}

function literalNode(code: number, folding: Folding | "exact"): Node {
  return char(CharSet.of(folding === "exact" ? [code] : caseVariants(code, folding)));
}

export function tooDeep(): GrepfsError {
  return new GrepfsError("limit_exceeded", `the pattern nests more than ${MAX_NESTING} levels deep: flatten it`);
}
