import type { Bytes } from "../../../bytes.js";
import { checkLength, concatenate } from "../../strings.js";
import { boundsOf, checkFieldCount, type Splitter } from "./splitters.js";
import { fatal, fromInput, type Value } from "./values.js";

/** Most programs read only the first few fields. */
const FIRST_FIELDS = 4;

/** The current record. It is split only when, and only as far as, the program looks at its fields. */
export class Fields {
  /** For the records still to come. */
  splitter!: Splitter;
  private splitterInUse!: Splitter;
  private record: Bytes = "";
  private bounds: number[] | undefined = [];
  private isFullySplit = true;
  /** Once a field is assigned, these values are the truth. */
  private values: Value[] | undefined = undefined;
  /** Set while the record lags behind `values`: OFS at the time of the last assignment. */
  private pendingSeparator: Bytes | undefined = undefined;
  private assignedBytes = 0;

  constructor(private readonly toText: (value: Value) => Bytes) {}

  setRecord(record: Bytes): void {
    this.record = record;
    this.splitterInUse = this.splitter;
    this.bounds = this.values = this.pendingSeparator = undefined;
    this.isFullySplit = false;
  }

  get count(): number {
    return this.values ? this.values.length : this.split(Infinity).length / 2;
  }

  text(index: number): Bytes {
    if (index <= 0) return index === 0 ? this.wholeRecord() : outOfRange(index);
    if (this.values) return this.toText(this.values[index - 1]);
    const bounds = this.split(index);
    return 2 * index > bounds.length ? "" : this.record.slice(bounds[2 * index - 2], bounds[2 * index - 1]);
  }

  get(index: number): Value {
    return this.values && index > 0 ? (this.values[index - 1] ?? "") : fromInput(this.text(index));
  }

  set(index: number, value: Value, separator: Bytes): void {
    if (index < 0) outOfRange(index);
    if (index === 0) this.setRecord(this.toText(value));
    else {
      const values = this.resize(Math.max(index, this.count), separator);
      this.assignedBytes += this.toText(value).length - this.toText(values[index - 1]).length;
      checkLength(this.assignedBytes);
      values[index - 1] = value;
    }
  }

  resize(count: number, separator: Bytes): Value[] {
    if (!(count >= 0)) throw fatal("NF set to negative value");
    checkFieldCount(count);
    if (!this.values) {
      const values: Value[] = [];
      for (let index = 1, last = this.count; index <= last; index++) values.push(this.get(index));
      this.values = values;
      this.assignedBytes = this.record.length;
    }
    this.values.length = count;
    this.pendingSeparator = separator;
    return this.values;
  }

  private wholeRecord(): Bytes {
    const { values, pendingSeparator } = this;
    if (values && pendingSeparator !== undefined) {
      let record = this.toText(values[0]);
      for (let at = 1; at < values.length; at++)
        record = concatenate(record, pendingSeparator + this.toText(values[at]));
      this.record = record;
      this.pendingSeparator = undefined;
    }
    return this.record;
  }

  private split(wanted: number): number[] {
    if (this.bounds && (this.isFullySplit || wanted <= FIRST_FIELDS)) return this.bounds;
    this.isFullySplit = wanted > FIRST_FIELDS;
    this.bounds = this.isFullySplit ? boundsOf(this.splitterInUse, this.record) : [];
    if (!this.isFullySplit) this.splitterInUse(this.record, this.bounds, FIRST_FIELDS);
    return this.bounds;
  }
}

function outOfRange(index: number): never {
  throw fatal(`attempt to access field ${index}`);
}
