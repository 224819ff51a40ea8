import type { CallToolResult, JSONObject, Tool } from "@modelcontextprotocol/server";
import { toCount } from "../afi/arguments.js";
import type { ListOptions, ReadOptions, SearchOptions, SearchQuery } from "../afi/types.js";
import { asBuffer } from "../bytes.js";
import { GrepfsError } from "../errors.js";
import type { Call } from "../gate/audit.js";
import { printOutput, withinBudget } from "../session/budget.js";
import type { Session } from "../session/session.js";

const MAX_READ_BYTES = 1024 * 1024;

/** As the client sent them. The AFI layer checks each one. */
export type Arguments = ListOptions &
  ReadOptions &
  SearchOptions & { readonly path: string; readonly query: SearchQuery; readonly command: unknown };

interface ToolContext {
  readonly session: Session;
  readonly signal: AbortSignal;
  readonly budget: number;
  readonly call: Call;
}

export interface ToolSpec {
  readonly operation: string;
  /** The bash tool's is written for each caller. */
  readonly description?: string;
  readonly properties: Tool["inputSchema"]["properties"];
  readonly required: string[];
  run(args: Arguments, context: ToolContext): Promise<CallToolResult>;
}

const text = (description: string) => ({ type: "string", description });
const count = (description: string) => ({ type: "integer", description });
const PATH = text("Absolute path, such as /guides/start.md");
const CURSOR = text("next_cursor from the page before");
const QUERY: JSONObject = {
  description: 'A case-sensitive substring, or {"regex": "rate.?limit", "flags": "i"}',
  anyOf: [
    { type: "string" },
    {
      type: "object",
      properties: { regex: text("ECMAScript syntax"), flags: text("Letters from i, m, s and u") },
      required: ["regex"],
    },
    {
      type: "object",
      properties: { semantic: text("Only if the manifest lists this mode"), threshold: { type: "number" } },
      required: ["semantic"],
    },
  ],
};

export const BASH: ToolSpec = {
  operation: "exec",
  properties: { command: text("The bash command or script to run") },
  required: ["command"],
  async run({ command }, { session, signal, budget, call }) {
    if (typeof command !== "string") throw new GrepfsError("invalid_input", "command must be a string of bash");
    const result = await session.exec(command, { signal });
    call.exitCode = result.exitCode;
    // 1 is grep's "no match" and test's "false", which are answers.
    return {
      content: [{ type: "text", text: printOutput(withinBudget(result, budget)) }],
      isError: result.exitCode > 1,
    };
  },
};

export const AFI_TOOLS: readonly ToolSpec[] = [
  {
    operation: "manifest",
    description: "Describe this AFI provider: its operations, search modes and limits.",
    properties: {},
    required: [],
    run: async (_, { session }) => jsonResult(await session.afi.manifest()),
  },
  {
    operation: "stat",
    description: "Give the type, size and time of one path, and the URL to cite it by if it has one.",
    properties: { path: PATH },
    required: ["path"],
    run: async ({ path }, { session, signal }) => jsonResult(await session.afi.stat(path, { signal })),
  },
  {
    operation: "list",
    description: "List a directory's children, a page at a time.",
    properties: { path: PATH, glob: text("Filters names, as in *.md"), limit: count("Most entries"), cursor: CURSOR },
    required: ["path"],
    run: (args, { session, signal, budget }) =>
      pageWithin(budget, args.limit, (limit) => session.afi.list(args.path, { ...args, limit, signal })),
  },
  {
    operation: "read",
    description: "Read a file's exact bytes as base64, up to 1 MB a call. To read text, use bash with cat or sed -n.",
    properties: { path: PATH, offset: count("First byte, from 0"), length: count("Most bytes") },
    required: ["path"],
    async run({ path, offset, length: asked }, { session, signal }) {
      const length = toCount("length", asked, { most: MAX_READ_BYTES, usual: MAX_READ_BYTES });
      const result = await session.afi.read(path, { offset, length, signal });
      return jsonResult({ ...result, bytes: asBuffer(result.bytes).toString("base64") });
    },
  },
  {
    operation: "search",
    description: "Find matching lines, with their paths and line numbers, a page at a time.",
    properties: {
      query: QUERY,
      path: text("Search only this directory or file"),
      context: count("Lines to include on each side of a match"),
      limit: count("Most matches; default 100"),
      cursor: CURSOR,
    },
    required: ["query"],
    run: (args, { session, signal, budget }) =>
      pageWithin(budget, args.limit, (limit) => session.afi.search(args.query, { ...args, limit, signal })),
  },
];

export function jsonResult(value: object, json = JSON.stringify(value)): CallToolResult {
  return { content: [{ type: "text", text: json }], structuredContent: { ...value } };
}

/** A page that is too long for a model is asked for again, shorter, so that its cursor leads to the rest. */
async function pageWithin(
  budget: number,
  limit: number | undefined,
  pageOf: (limit: number | undefined) => Promise<{ entries: unknown[] } | { matches: unknown[] }>,
): Promise<CallToolResult> {
  const page = await pageOf(limit);
  const json = JSON.stringify(page);
  const { length } = "entries" in page ? page.entries : page.matches;
  if (json.length <= budget || length <= 1) return jsonResult(page, json);
  return pageWithin(budget, Math.max(1, Math.floor((0.9 * length * budget) / json.length)), pageOf);
}
