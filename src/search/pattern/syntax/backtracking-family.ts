import { GrepfsError } from "../../../errors.js";
import { CharSet } from "../char-set.js";
import type { Node, NodeOf } from "../tree.js";
import { type Count, type Mistake, PerlFamilyParser } from "./perl-family.js";

const MAX_COUNT = 65535;

const MESSAGES: Record<Mistake, string> = {
  unclosedGroup: "missing closing parenthesis",
  unopenedGroup: "unmatched closing parenthesis",
  nothingToRepeat: "quantifier does not follow a repeatable item",
  countOrder: "numbers out of order in {} quantifier",
  unclosedClass: "missing terminating ] for character class",
  rangeOrder: "range out of order in character class",
  rangeBound: "invalid range in character class",
  trailingBackslash: "\\ at end of pattern",
  unknownProperty: "unknown property after \\P or \\p",
  duplicateName: "two named subpatterns have the same name (PCRE2_DUPNAMES not set)",
};

/** What Perl and ECMAScript have beyond Rust: look-around, back-references and literal braces. */
export abstract class BacktrackingFamilyParser extends PerlFamilyParser {
  /** A reference may come before its group, so they are resolved at the end. */
  private references: [NodeOf<"backreference">, number | string][] = [];

  protected override pattern(): Node {
    const tree = super.pattern();
    for (const [node, target] of this.references.splice(0)) {
      node.index = typeof target === "number" ? this.groupBase + target : (this.groupNames.get(target) ?? 0);
      if (node.index <= this.groupBase || node.index > this.groupCount) {
        this.fail("reference to non-existent subpattern");
      }
    }
    return tree;
  }

  protected reject(mistake: Mistake): never {
    this.fail(MESSAGES[mistake]);
  }

  protected interval(syntax = /\{(\d+)(,?)(\d*)\}/y): Count | undefined {
    const [found, min, comma, max] = this.eatMatch(syntax) ?? [];
    if (!found) return undefined;
    if (Math.max(Number(min), Number(max)) > MAX_COUNT) {
      throw new GrepfsError("limit_exceeded", "number too big in {} quantifier");
    }
    return [Number(min), comma ? Number(max || Infinity) : Number(min)];
  }

  protected look(start: number): NodeOf<"look"> | undefined {
    const [found, behind, sign] = this.eatMatch(/(<?)([=!])/y) ?? [];
    if (!found) return undefined;
    return { type: "look", behind: behind === "<", negated: sign === "!", body: this.groupBody(start) };
  }

  protected backreference(target: number | string): Node {
    const node: NodeOf<"backreference"> = {
      type: "backreference",
      index: 0,
      folding: this.flags.ignoreCase ? this.folding : undefined,
      unsetIsEmpty: this.options.syntax === "ecmascript",
    };
    this.references.push([node, target]);
    return node;
  }

  /** Reads the rest of an octal escape. */
  protected octal(first: string): number {
    return Number.parseInt(first + this.eatMatch(/[0-7]{0,2}/y)?.[0], 8);
  }

  /** Reads members up to the closing bracket. */
  protected classMembers(negated: boolean, sets: CharSet[]): CharSet {
    while (!this.eat("]")) {
      if (this.done) this.reject("unclosedClass");
      sets.push(this.classMember());
    }
    return this.negatedIf(negated, CharSet.union(sets));
  }
}
