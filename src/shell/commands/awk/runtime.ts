import type { Bytes } from "../../../bytes.js";
import type { Deadline } from "../../../deadline.js";
import { RecordPattern } from "../../record-pattern.js";
import { changeCase } from "../../strings.js";
import { toExtendedPattern } from "./escapes.js";
import { Fields } from "./fields.js";
import { Format, wholeNumberText } from "./format.js";
import { byContent, bySeparator, byWidths, type Splitter } from "./splitters.js";
import { Cell, Memory, type Place } from "./storage.js";
import { isTrue, toNumber, type Value } from "./values.js";

const DEFAULTS = {
  ARGIND: 0,
  CONVFMT: "%.6g",
  ERRNO: "",
  FIELDWIDTHS: "",
  FILENAME: "",
  FNR: 0,
  FPAT: "[^[:space:]]+",
  FS: " ",
  IGNORECASE: 0,
  NR: 0,
  OFMT: "%.6g",
  OFS: " ",
  ORS: "\n",
  RLENGTH: -1,
  RS: "\n",
  RSTART: 0,
  RT: "",
  SUBSEP: "\x1c",
};
const SPLITTING_MODES = ["FS", "FPAT", "FIELDWIDTHS"];
const SETTINGS = new Set([...SPLITTING_MODES, "RS", "IGNORECASE"]);
/** Patterns that a program builds as it runs are kept up to this many. */
const MAX_KEPT_PATTERNS = 256;
const LONG_TEXT_BYTES = 1 << 16;

/** The global state of one run: variables, the record, and the conversions that depend on them. */
export class Runtime {
  readonly memory = new Memory();
  readonly special = {} as Record<keyof typeof DEFAULTS, Cell>;
  readonly fields: Fields;
  /** The variables of the function that is running. */
  locals: Cell[] = [];
  ignoresCase = false;
  recordSeparator: Bytes = "\n";
  /** For FS, whatever splits the records. */
  separatorSplitter!: Splitter;
  seed = 0;
  random = 0;
  private readonly globals = new Map<string, Cell>();
  private readonly patterns = new Map<Bytes, RecordPattern>();
  private splittingMode = "FS";
  private numberFormat = new Format(DEFAULTS.CONVFMT);

  constructor(readonly deadline: Deadline) {
    for (const [name, value] of Object.entries(DEFAULTS)) {
      this.special[name as keyof typeof DEFAULTS] = this.global(name);
      this.global(name).set(value);
    }
    this.fields = new Fields(this.text);
    this.applySetting("FS");
  }

  global(name: string): Cell {
    const cell = this.globals.get(name) ?? new Cell(this.memory);
    this.globals.set(name, cell);
    return cell;
  }

  /** A global variable, with the effects that reading or assigning it has. */
  place(name: string): Place {
    const { fields } = this;
    if (name === "NF") {
      return {
        get: () => fields.count,
        set: (value) => fields.resize(Math.trunc(toNumber(value)), this.text(this.special.OFS.get())),
      };
    }
    const cell = this.global(name);
    if (!SETTINGS.has(name)) return cell;
    return {
      get: () => cell.get(),
      set: (value) => {
        cell.set(value);
        this.applySetting(name);
      },
    };
  }

  readonly text = (value: Value): Bytes => {
    if (typeof value === "number") return this.numberText(value, this.special.CONVFMT);
    const text = typeof value === "string" ? value : value === undefined ? "" : value.text;
    // Every function takes its text from here, and may spend long on it.
    if (text.length > LONG_TEXT_BYTES) this.deadline.check();
    return text;
  };

  /** `format` is CONVFMT or OFMT. */
  numberText(number: number, format: Cell): Bytes {
    const whole = wholeNumberText(number);
    if (whole !== undefined) return whole;
    const source = typeof format.content === "string" ? format.content : DEFAULTS.CONVFMT;
    if (source !== this.numberFormat.source) this.numberFormat = new Format(source);
    return this.numberFormat.apply([number], String);
  }

  /** Negative, zero or positive. Two values compare as numbers unless one is a string. */
  compare(left: Value, right: Value): number {
    const numeric = typeof left !== "string" && typeof right !== "string";
    const a = numeric ? toNumber(left) : this.folded(this.text(left));
    const b = numeric ? toNumber(right) : this.folded(this.text(right));
    return a === b ? 0 : a < b ? -1 : 1;
  }

  folded(text: Bytes): Bytes {
    return this.ignoresCase ? changeCase(text, false, this.deadline) : text;
  }

  readonly pattern = (source: Bytes): RecordPattern => {
    let pattern = this.patterns.get(source);
    if (!pattern) {
      const options = { extended: true, wideRanges: true, ignoreCase: this.ignoresCase };
      pattern = new RecordPattern(toExtendedPattern(source), options, this.deadline);
      if (this.patterns.size === MAX_KEPT_PATTERNS) this.patterns.clear();
      this.patterns.set(source, pattern);
    }
    return pattern;
  };

  private applySetting(name: string): void {
    const { FS, FPAT, FIELDWIDTHS, RS, IGNORECASE } = this.special;
    if (SPLITTING_MODES.includes(name)) this.splittingMode = name;
    if (this.ignoresCase !== isTrue(IGNORECASE.get())) this.patterns.clear();
    this.ignoresCase = isTrue(IGNORECASE.get());
    this.recordSeparator = this.text(RS.get());
    const separator = this.text(FS.get());
    this.separatorSplitter = bySeparator(separator, this.pattern);
    let splitter = this.separatorSplitter;
    if (this.splittingMode === "FPAT") splitter = byContent(this.pattern(this.text(FPAT.get())));
    else if (this.splittingMode === "FIELDWIDTHS") splitter = byWidths(this.text(FIELDWIDTHS.get()));
    else if (this.recordSeparator === "" && separator.length === 1 && separator !== " ") {
      // Between paragraphs, a newline separates fields too.
      splitter = bySeparator(`[\n${separator.replace(/[\\\]]/, "\\$&")}]`, this.pattern);
    }
    this.fields.splitter = splitter;
  }
}
