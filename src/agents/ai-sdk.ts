import { z } from "zod";
import { printOutput, toBudget, withinBudget } from "../session/budget.js";
import { describeShell } from "../session/describe.js";
import type { Session } from "../session/session.js";
import type { ToolOptions } from "./options.js";

const inputSchema = z.object({ command: z.string().describe("The bash command or script to run") });

/** The shape that versions 5, 6 and 7 of the AI SDK all take, so nothing is imported from it. */
export interface BashTool {
  readonly description: string;
  readonly inputSchema: typeof inputSchema;
  execute(input: { command: string }, call?: { abortSignal?: AbortSignal }): Promise<string>;
}

/** Tools for the Vercel AI SDK: `generateText({ model, prompt, tools: await createTools(session) })`. */
export async function createTools(session: Session, options: ToolOptions = {}): Promise<{ bash: BashTool }> {
  const budget = toBudget(options.maxOutputChars);
  return {
    bash: {
      description: await describeShell(session),
      inputSchema,
      execute: async ({ command }, call) =>
        printOutput(withinBudget(await session.exec(command, { signal: call?.abortSignal }), budget)),
    },
  };
}
