import { toText } from "../bytes.js";
import type { Invocation } from "./invocation.js";

/** The exported variables. Only the interpreter knows them, so ask only when a program needs them. */
export async function environmentOf(call: Invocation): Promise<Map<string, string>> {
  const listing = toText((await call.spawn(["env"])).stdout);
  const environment = new Map<string, string>();
  // The listing cuts a value at its first newline.
  for (const [, name, value] of listing.matchAll(/^(\w+)=(.*)/gm))
    environment.set(name, call.host.variable(name) ?? value);
  return environment;
}
