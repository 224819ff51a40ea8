import { Api, Refusal } from "./api.js";
import { allowTerminalStyles, errorLine, openTerminal, paint } from "./screen.js";
import { Shell } from "./shell.js";
import { FileTree } from "./tree.js";

/** So that a token that is typed, not pasted, is not sent at each key. */
const TYPING_PAUSE_MS = 300;

const [badge, tree, screen] = ["caller", "tree", "screen"].map((id) => document.getElementById(id) as HTMLElement);
const field = document.getElementById("token") as HTMLInputElement;

let visit = new AbortController();
let timer: number | undefined;

/** Drops all that the caller saw or typed: the screen, history, session, tree, and requests under way. */
function leave(): void {
  clearTimeout(timer);
  visit.abort();
  for (const part of [badge, tree, screen]) part.replaceChildren();
}

async function enter({ takesFocus }: { takesFocus: boolean }): Promise<void> {
  leave();
  visit = new AbortController();
  const api = new Api(field.value.trim().replace(/^bearer +/i, ""), visit.signal);
  const terminal = openTerminal(screen, api.signal);
  try {
    const caller = await api.caller();
    showCaller(caller.label, false);
    const shell = new Shell(terminal, api, caller);
    if (takesFocus) terminal.focus();
    await new FileTree(api, (path) => shell.show(path)).fill(tree, "/");
  } catch (error) {
    if (api.signal.aborted) return;
    const needsToken = error instanceof Refusal && error.code === "unauthorized";
    showCaller(!needsToken ? "Not connected" : field.value ? "Token refused" : "Token needed", true);
    const advice = needsToken ? "Change the token above." : "Press Enter in the token field to try again.";
    terminal.write(`${errorLine(error)}${paint("muted", advice)}\n`);
    field.focus();
  }
}

function showCaller(label: string, isRefused: boolean): void {
  badge.textContent = label;
  badge.classList.toggle("refused", isRefused);
}

field.addEventListener("input", () => {
  leave();
  timer = setTimeout(() => enter({ takesFocus: false }), TYPING_PAUSE_MS);
});
field.addEventListener("keydown", ({ key }) => key === "Enter" && enter({ takesFocus: true }));
allowTerminalStyles();
await enter({ takesFocus: true });
