import { codeOf } from "../case-folding.js";
import { CharSet, NEWLINE, RETURN } from "../char-set.js";
import { ASCII_EDGES, type WordEdges } from "../edges.js";
import { edge, type Node } from "../tree.js";
import { BacktrackingFamilyParser } from "./backtracking-family.js";
import { type Classes, ECMASCRIPT_CLASSES, tryRegExp } from "./classes.js";
import { CONTROLS } from "./perl-family.js";

const LINE_TERMINATORS = CharSet.of([NEWLINE, RETURN, 0x2028, 0x2029]);

/** JavaScript's patterns. They match by code point, as with the u flag, and may be as loose as without it. */
export class EcmascriptParser extends BacktrackingFamilyParser {
  protected get classes(): Classes {
    return ECMASCRIPT_CLASSES;
  }

  protected get wordEdges(): WordEdges {
    return ASCII_EDGES;
  }

  protected override pattern(): Node {
    const loose = tryRegExp(this.source, "");
    if (loose instanceof Error && tryRegExp(this.source, "u") instanceof Error) this.fail(loose.message);
    return super.pattern();
  }

  protected override get dotStops(): CharSet {
    return LINE_TERMINATORS;
  }

  protected specialGroup(start: number): Node {
    const look = this.look(start);
    return look ?? this.capture(start, this.eatMatch(/<([^>]+)>/y)?.[1] ?? this.fail("Invalid group"));
  }

  protected specialEscape(): Node | undefined {
    if (this.eat("b")) return edge(ASCII_EDGES.boundary);
    if (this.eat("B")) return edge(ASCII_EDGES.inside);
    const [found, name] = this.eatMatch(/[1-9]\d*|k<([^<>]+)>/y) ?? [];
    return found ? this.backreference(name ?? Number(found)) : undefined;
  }

  protected charEscape(name: string, start: number): number | CharSet {
    const property = "pP".includes(name) && this.eatMatch(/\{([^{}]*)\}/y)?.[1];
    if (property) return this.negatedIf(name === "P", this.folded(this.property(property, start)));
    const letter = name === "c" && this.eatMatch(/[A-Za-z]/y)?.[0];
    if (letter) return codeOf(letter) % 32;
    if ("01234567".includes(name)) return this.octal(name);
    if (name === "b") return 8;
    return this.hexEscape(name) ?? (name === "a" ? undefined : CONTROLS[name]) ?? codeOf(name);
  }

  private hexEscape(name: string): number | undefined {
    if (name !== "x" && name !== "u") return undefined;
    const syntax = name === "x" ? /[\da-f]{2}/iy : /d[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|[\da-f]{4}|\{[\da-f]+\}/iy;
    const units = this.eatMatch(syntax)?.[0]
      .match(/[\da-f]+/gi)
      ?.map((digits) => Number.parseInt(digits, 16));
    if (units?.some((unit) => unit > 0x10ffff)) this.fail("Invalid Unicode escape");
    return units && codeOf(String.fromCodePoint(...units).toWellFormed());
  }

  protected bracket(): CharSet {
    return this.classMembers(this.eat("^"), []);
  }

  protected override unboundedRange(parts: CharSet[]): CharSet {
    return CharSet.union(parts);
  }
}
