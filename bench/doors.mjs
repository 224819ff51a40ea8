import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { median, percentile, printTable, timed } from "./figures.mjs";
import { makeQueries } from "./queries.mjs";
import { clientOf, headersFor, MAIN, startServe } from "./server.mjs";

const WARM_UP_ROUNDS = 25;

/** What each door adds to a warm search, as its client sees it. The servers are the real commands, in other processes. */
export async function benchDoors({ folder, paths, workspace, store, options }) {
  const headers = await headersFor(workspace.name);
  const flags = ["--store", store, "--workspace", workspace.name];
  const { url, stop } = await startServe({ store, name: workspace.name });
  const { post } = clientOf(url, headers);
  const overHttp = () => new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: { headers } });
  const clients = {
    "MCP, stdio": await connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, "mcp", ...flags] })),
    "MCP, HTTP, 2025": await connect(overHttp()),
    "MCP, HTTP, 2026": await connect(overHttp(), { versionNegotiation: { mode: "auto" } }),
  };
  const session = await workspace.session();
  const searchOf = ({ grep }) => ({ regex: /'(.*)'/.exec(grep)[1] });
  const callOf = ({ grep }) => ({ name: "bash", arguments: { command: grep } });
  const doors = [
    ["exec, in process", ({ grep }) => session.exec(grep)],
    ["POST /exec", ({ grep }) => post("/exec", { command: grep })],
    ["POST /mcp", (query) => post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: callOf(query) })],
    ...Object.entries(clients).map(([name, client]) => [
      `${name}, SDK client`,
      (query) => client.callTool(callOf(query)),
    ]),
    ["AFI, in process", (query) => session.afi.search(searchOf(query))],
    ["POST /afi/search", (query) => post("/afi/search", { query: searchOf(query) })],
  ];

  const rounds = makeQueries(folder, paths, WARM_UP_ROUNDS + Number(options.rounds), Number(options.seed));
  const times = doors.map(() => []);
  for (const [round, queries] of rounds.entries()) {
    for (const query of queries) {
      for (const [at, [, run]] of doors.entries()) {
        const { ms } = await timed(() => run(query));
        if (round >= WARM_UP_ROUNDS) times[at].push(ms);
      }
    }
  }
  await Promise.all(Object.values(clients).map((client) => client.close()));
  await stop();

  const rows = doors.map(([name], at) => {
    const base = doors.findLastIndex(([other], index) => index <= at && other.endsWith("in process"));
    const added = times[at].map((ms, query) => ms - times[base][query]);
    return [name, median(times[at]), ...(base === at ? ["", ""] : [median(added), percentile(added, 0.9)])];
  });
  printTable(`Doors: ms for ${times[0].length} warm searches`, ["door", "median", "added, median", "added, p90"], rows);
}

async function connect(transport, options) {
  const client = new Client({ name: "bench", version: "1" }, options);
  await client.connect(transport);
  return client;
}
