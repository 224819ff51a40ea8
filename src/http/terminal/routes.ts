import { GrepfsError } from "../../errors.js";
import type { Gate } from "../../gate/gate.js";
import { completer } from "../../repl/complete.js";
import { forScreen, promptAt } from "../../repl/display.js";
import { classify, MAX_TYPED_LENGTH, typedTooMuch } from "../../repl/input.js";
import type { Exchange } from "../door.js";
import { execIn } from "../exec-route.js";
import type { CallerAnswer, CompleteAnswer, OpenAnswer, RunAnswer } from "./protocol.js";

export async function describeCaller(gate: Gate, { visitor, json }: Exchange): Promise<Response> {
  const { signedIn, groups, paths } = visitor.caller;
  const parts = [signedIn ? "Signed in" : "Anonymous", groups.join(", "), paths && `only ${paths.join(", ")}`];
  const { cwd } = gate.session(visitor);
  return json({ label: parts.filter(Boolean).join(" · "), mount: cwd, prompt: promptAt(cwd) } satisfies CallerAnswer);
}

/** As `POST /exec` in a kept session, with the output made ready for a screen. */
export async function run(gate: Gate, exchange: Exchange): Promise<Response> {
  const body = await exchange.body();
  const command = typedText(body, "command");
  if (classify(command) === "open") return exchange.json({ open: true } satisfies OpenAnswer);
  const start = performance.now();
  const wanted = body.session === undefined || typedText(body, "session");
  const { answer, cwd } = await execIn(gate, exchange, { command, stdin: undefined, session: wanted });
  const ms = Math.round((performance.now() - start) * 10) / 10;
  const shown = { ...forScreen(command, answer), ms, session: answer.session as string, cwd, prompt: promptAt(cwd) };
  return exchange.json(shown satisfies RunAnswer);
}

export async function complete(gate: Gate, { visitor, body, json }: Exchange): Promise<Response> {
  const given = await body();
  const completeLine = completer(gate.session(visitor), { cwd: typedText(given, "cwd") });
  const [completions, typed] = await completeLine(typedText(given, "line"));
  return json({ completions, typed } satisfies CompleteAnswer);
}

function typedText(body: Record<string, unknown>, field: string): string {
  const text = body[field];
  if (typeof text !== "string") throw new GrepfsError("invalid_input", `${field} must be a string`);
  if (text.length > MAX_TYPED_LENGTH) throw typedTooMuch();
  return text;
}
