import type { Writable } from "node:stream";
import type { ErrorCode } from "../errors.js";

/** One request, as a door describes it. The door fills in the optional fields as it learns them. */
export interface Call {
  readonly door: string;
  /** One of a fixed few, such as "exec" or "read", and never the caller's text. */
  readonly operation: string;
  path?: string;
  /** Of the answer. */
  bytes?: number;
  exitCode?: number;
}

/** It holds no script, query or token: those can be as private as the documents. */
export interface AuditEvent extends Readonly<Call> {
  readonly time: string;
  readonly workspace: string;
  readonly caller: string;
  readonly result: "ok" | ErrorCode;
  readonly ms: number;
}

export type Audit = (event: AuditEvent) => void;

/** One line of JSON for each event. */
export function auditTo(stream: Writable): Audit {
  return (event) => void stream.write(`${JSON.stringify(event)}\n`);
}
