import { invalid } from "../errors.js";

/** How a command's parser departs from getopt_long. */
export interface Dialect<Name extends string> {
  /** Everything from the first operand on is an operand, as in xargs and awk. */
  readonly stopAtOperand?: boolean;
  /** The option that `-12` stands for, as in grep and head. */
  readonly digits?: Name;
  /** Long options are never abbreviated, `-e=x` means `-e x`, and messages are ripgrep's. */
  readonly ripgrep?: boolean;
}

interface GivenOption<Name extends string> {
  readonly name: Name;
  /** Undefined for a flag, and for an optional value that was left out. */
  readonly value: string | undefined;
}

export class Arguments<Name extends string> {
  /** In the order typed. */
  readonly options: GivenOption<Name>[] = [];
  readonly operands: string[] = [];

  has(name: Name): boolean {
    return this.options.some((option) => option.name === name);
  }

  /** The value given last. */
  value(name: Name): string | undefined {
    return this.options.findLast((option) => option.name === name)?.value;
  }

  values(name: Name): string[] {
    return this.options.flatMap((option) => (option.name === name ? (option.value ?? []) : []));
  }

  /** Which of these rival options came last. */
  lastOf<Rival extends Name>(...names: Rival[]): Rival | undefined {
    return this.options.findLast((option) => names.includes(option.name as Rival))?.name as Rival | undefined;
  }
}

interface Spelling<Name> {
  readonly name: Name;
  readonly value: "none" | "required" | "optional";
}

/**
 * Parses command lines as getopt_long does. Each option lists its spellings, and ends in `=` if it takes a value or in
 * `[=]` if it may: `new ArgumentParser({ count: "-c --count", regexp: "-e --regexp=", color: "--color --colour[=]" })`.
 * A bad command line throws "invalid_input".
 */
export class ArgumentParser<Name extends string> {
  private readonly spellings = new Map<string, Spelling<Name>>();

  constructor(
    options: Record<Name, string>,
    private readonly dialect: Dialect<NoInfer<Name>> = {},
  ) {
    for (const [name, spec] of Object.entries(options) as [Name, string][]) {
      const value = spec.endsWith("[=]") ? "optional" : spec.endsWith("=") ? "required" : "none";
      for (const spelling of spec.replace(/\[=\]$|=$/, "").split(" ")) this.spellings.set(spelling, { name, value });
    }
  }

  parse(args: readonly string[]): Arguments<Name> {
    const parsed = new Arguments<Name>();
    let optionsEnded = false;
    let next = 0;
    const takeNext = () => args[next++] as string | undefined;
    while (next < args.length) {
      const arg = args[next++];
      if (optionsEnded || arg.length < 2 || !arg.startsWith("-")) {
        parsed.operands.push(arg);
        optionsEnded ||= this.dialect.stopAtOperand === true;
      } else if (arg === "--") optionsEnded = true;
      else if (arg.startsWith("--")) parsed.options.push(this.parseLong(arg, takeNext));
      else this.parseShorts(arg, takeNext, parsed.options);
    }
    return parsed;
  }

  private parseLong(arg: string, takeNext: () => string | undefined): GivenOption<Name> {
    const equals = arg.indexOf("=");
    const typed = equals < 0 ? arg : arg.slice(0, equals);
    const attached = equals < 0 ? undefined : arg.slice(equals + 1);
    const [flag, { name, value }] = this.findLong(typed, arg);
    if (value === "none" && attached !== undefined) throw invalid(`option '${flag}' doesn't allow an argument`);
    if (value !== "required") return { name, value: attached };
    return { name, value: attached ?? takeNext() ?? this.missingValue(flag) };
  }

  private findLong(typed: string, arg: string): [string, Spelling<Name>] {
    const exact = this.spellings.get(typed);
    if (exact) return [typed, exact];
    if (this.dialect.ripgrep) throw invalid(`unrecognized flag ${typed}`);
    const matches = [...this.spellings].filter(([flag]) => flag.startsWith(typed));
    if (matches.length === 0) throw invalid(`unrecognized option '${arg}'`);
    if (matches.every(([, { name }]) => name === matches[0][1].name)) return matches[0];
    throw invalid(`option '${arg}' is ambiguous; possibilities: ${matches.map(([flag]) => `'${flag}'`).join(" ")}`);
  }

  private parseShorts(arg: string, takeNext: () => string | undefined, options: GivenOption<Name>[]): void {
    const { digits, ripgrep } = this.dialect;
    for (let at = 1; at < arg.length; at++) {
      const letter = arg[at];
      const spelling = this.spellings.get(`-${letter}`);
      if (!spelling) {
        const number = digits && /^\d+/.exec(arg.slice(at))?.[0];
        if (!number) throw invalid(ripgrep ? `unrecognized flag -${letter}` : `invalid option -- '${letter}'`);
        options.push({ name: digits, value: number });
        at += number.length - 1;
      } else if (spelling.value === "none") options.push({ name: spelling.name, value: undefined });
      else {
        const attached = at + 1 < arg.length ? arg.slice(ripgrep && arg[at + 1] === "=" ? at + 2 : at + 1) : undefined;
        const value =
          spelling.value === "optional" ? attached : (attached ?? takeNext() ?? this.missingValue(`-${letter}`));
        options.push({ name: spelling.name, value });
        return;
      }
    }
  }

  private missingValue(flag: string): never {
    if (this.dialect.ripgrep) throw invalid(`missing value for flag ${flag}: missing argument for option '${flag}'`);
    if (flag.startsWith("--")) throw invalid(`option '${flag}' requires an argument`);
    throw invalid(`option requires an argument -- '${flag[1]}'`);
  }
}
