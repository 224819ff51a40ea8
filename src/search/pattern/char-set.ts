/** A byte that is not part of a UTF-8 character has the code `RAW + byte`, above all of Unicode. */
export const RAW = 0x110000;
export const NEWLINE = 10;
export const RETURN = 13;

/** The members beyond ASCII: a short list, or a test. A test spares us Unicode tables, which ASCII text never needs. */
type Wide = readonly number[] | ((code: number) => boolean);

const ALL_ASCII = (1n << 128n) - 1n;
const MAX_LISTED = 8;

/** An immutable set of characters. */
export class CharSet {
  private listed: number[] | undefined = undefined;
  private flags: Uint8Array | undefined = undefined;

  constructor(
    /** Bit n stands for the ASCII character n. */
    readonly ascii: bigint,
    readonly wide: Wide = [],
    /** It reads one byte even where that byte is part of a character, as under `(?-u)`. */
    readonly bytewise = false,
  ) {}

  static of(codes: readonly number[]): CharSet {
    let ascii = 0n;
    for (const code of codes) if (code < 128) ascii |= 1n << BigInt(code);
    return new CharSet(
      ascii,
      codes.filter((code) => code >= 128),
    );
  }

  static range(first: number, last: number): CharSet {
    const ascii = first < 128 ? ((2n << BigInt(Math.min(last, 127))) - 1n) & -(1n << BigInt(first)) : 0n;
    if (last < 128) return new CharSet(ascii);
    if (first === last) return new CharSet(0n, [first]);
    return new CharSet(ascii, (code) => code >= first && code <= last);
  }

  /** Reads the ASCII members off a one-character regex. */
  static matching(test: RegExp, wide?: Wide): CharSet {
    let ascii = 0n;
    for (let code = 0; code < 128; code++) if (test.test(String.fromCharCode(code))) ascii |= 1n << BigInt(code);
    return new CharSet(ascii, wide);
  }

  static union(sets: readonly CharSet[]): CharSet {
    const ascii = sets.reduce((bits, set) => bits | set.ascii, 0n);
    const listed = new Set(sets.flatMap(({ wide }) => (typeof wide === "function" ? [] : wide)));
    const tests = [...new Set(sets.map(({ wide }) => wide))].filter((wide) => typeof wide === "function");
    if (tests.length === 0 && listed.size <= MAX_LISTED) return new CharSet(ascii, [...listed]);
    return new CharSet(ascii, (code) => listed.has(code) || tests.some((test) => test(code)));
  }

  get hasWide(): boolean {
    return typeof this.wide === "function" || this.wide.length > 0;
  }

  get asciiMembers(): readonly number[] {
    if (this.listed) return this.listed;
    this.listed = [];
    for (let base = 0; base < 128; base += 32) {
      for (let bits = Number(BigInt.asIntN(32, this.ascii >> BigInt(base))); bits !== 0; bits &= bits - 1) {
        this.listed.push(base + 31 - Math.clz32(bits & -bits));
      }
    }
    return this.listed;
  }

  /** Every member, unless there are too many beyond ASCII to list. */
  get members(): readonly number[] | undefined {
    if (typeof this.wide === "function") return undefined;
    return this.wide.length === 0 ? this.asciiMembers : [...this.asciiMembers, ...this.wide];
  }

  has(code: number): boolean {
    if (code >= 128) return typeof this.wide === "function" ? this.wide(code) : this.wide.includes(code);
    if (this.ascii === 0n) return false;
    if (!this.flags) {
      this.flags = new Uint8Array(128);
      for (const member of this.asciiMembers) this.flags[member] = 1;
    }
    return this.flags[code] === 1;
  }

  /** Invalid bytes are in the complement only if it is one of bytes. */
  complement(bytewise = false): CharSet {
    return new CharSet(ALL_ASCII & ~this.ascii, (code) => code >= RAW === bytewise && !this.has(code), bytewise);
  }

  minus(other: CharSet): CharSet {
    const keeps = (code: number) => this.has(code) && !other.has(code);
    const wide = !other.hasWide ? this.wide : typeof this.wide === "function" ? keeps : this.wide.filter(keeps);
    return new CharSet(this.ascii & ~other.ascii, wide, this.bytewise);
  }
}

export const NO_CHARS = new CharSet(0n);
