import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { noCost } from "../../src/backend/backend.js";
import { indexSource } from "../../src/ingest/ingest.js";
import { openBackend } from "../../src/open-backend.js";

/** A web server on loopback for one test. A route is a body, or a function of the response. */
export async function serve(routes) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const route = routes[request.url];
    if (typeof route === "function") route(response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, routes };
}

/** Indexes a source, and gives a record of each path to the URL kept for it. */
export async function urlsOf(source, options = {}) {
  const backend = await openBackend("default", { store: "memory:" });
  await indexSource(backend, source, options);
  const { tree } = await backend.current(noCost());
  await backend.close();
  return Object.fromEntries(tree.files.map(({ path, url }) => [path, url]));
}
