import type { AuthContext, AuthenticationType, KeyboardAuthContext } from "ssh2";
import type { Visitor } from "../auth/authenticate.js";
import { messageOf } from "../errors.js";
import type { Gate } from "../gate/gate.js";
import { printable } from "../repl/display.js";

/** Both ask for the token. Only the first can tell a person why it was refused. */
const METHODS: AuthenticationType[] = ["keyboard-interactive", "password"];
/** Where anonymous callers are let in at once, this user name asks to be prompted instead. */
const TOKEN_USER = "token";

/** Answers one attempt to sign in. It gives the visitor, and leaves accepting to the caller, or else it refuses. */
export async function login(
  gate: Gate,
  attempt: AuthContext,
  address: string,
): Promise<Visitor | "refused" | "not offered"> {
  const admit = (token?: string) =>
    gate.admit(token?.trim() || undefined, address, { door: "ssh", operation: "login" });
  try {
    if (attempt.method === "password") return await admit(attempt.password);
    if (attempt.method === "keyboard-interactive") return await admit(await ask(attempt));
    if (!gate.needsToken && attempt.username !== TOKEN_USER) return await admit();
  } catch (error) {
    if (attempt.method === "keyboard-interactive") await tell(attempt, `grepfs: ${printable(messageOf(error))}`);
    attempt.reject(METHODS);
    return "refused";
  }
  attempt.reject(METHODS);
  return "not offered";
}

function ask(attempt: KeyboardAuthContext): Promise<string | undefined> {
  const prompt = { prompt: "Password (your grepfs token): ", echo: false };
  return new Promise((resolve) => attempt.prompt([prompt], (answers) => resolve(answers[0])));
}

function tell(attempt: KeyboardAuthContext, message: string): Promise<unknown> {
  return new Promise((resolve) => attempt.prompt([], "", message, resolve));
}
