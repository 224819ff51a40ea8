import type { BashToolkit, CreateBashToolOptions, Sandbox } from "bash-tool";
import { loadPeer } from "../errors.js";
import { toBudget, withinBudget } from "../session/budget.js";
import { describeShell } from "../session/describe.js";
import type { Session } from "../session/session.js";
import type { AdapterOptions, ToolOptions } from "./options.js";
import { ShellFiles } from "./shell-files.js";

/** bash-tool cuts at 30,000 characters, which must leave the note that ends our own cut. */
const USUAL_BUDGET = 29_500;

export interface BashToolOptions
  extends ToolOptions,
    Pick<CreateBashToolOptions, "extraInstructions" | "onBeforeBashCall" | "onAfterBashCall"> {}

/** A sandbox for `createBashTool({ sandbox, destination: "/" })`. Only `/tmp` takes writes. */
export function createSandbox(session: Session, { maxOutputChars, signal }: AdapterOptions = {}): Sandbox {
  const budget = toBudget(maxOutputChars ?? USUAL_BUDGET);
  const files = new ShellFiles(session, signal);
  return {
    async executeCommand(command) {
      const { stdout, stderr, exitCode } = withinBudget(await session.exec(command, { signal }), budget);
      return { stdout, stderr, exitCode };
    },
    readFile: async (path) => withinBudget(await files.read(path), budget).stdout,
    async writeFiles(written) {
      for (const { path, content } of written) await files.write(path, content);
    },
  };
}

/** bash-tool's `bash` and `readFile` tools over a session, described for the model. */
export async function createTools(
  session: Session,
  { maxOutputChars, ...options }: BashToolOptions = {},
): Promise<Pick<BashToolkit["tools"], "bash" | "readFile">> {
  const { createBashTool } = await loadPeer("bash-tool", () => import("bash-tool"));
  const promptOptions = { toolPrompt: await describeShell(session, { keepsState: false }) };
  const settings = { ...options, promptOptions, destination: session.reader.mount, maxOutputLength: Infinity };
  // bash-tool does not hand a call's abort signal to the sandbox, so each call gets a sandbox that holds it.
  const toolsFor = async (signal?: AbortSignal) =>
    (await createBashTool({ ...settings, sandbox: createSandbox(session, { maxOutputChars, signal }) })).tools;
  const tools = await toolsFor();
  const cancellable = <Name extends "bash" | "readFile">(name: Name): (typeof tools)[Name] => ({
    ...tools[name],
    execute: async (input: never, call: Parameters<NonNullable<typeof tools.bash.execute>>[1]) =>
      (await toolsFor(call?.abortSignal))[name].execute?.(input, call),
  });
  return { bash: cancellable("bash"), readFile: cancellable("readFile") };
}
