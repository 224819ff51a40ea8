import { once } from "node:events";
import { connect, createServer } from "node:net";

const HOST = "127.0.0.1";

/**
 * A slow network in front of loopback servers: `listen(port)` gives a port that leads to that one. Replies are held for
 * `delayMs`. A request that follows a reply to round trip N belongs to round trip N + 1, on whichever connection, so
 * requests sent together count once, provided that they all leave within the delay.
 */
export function createProxy(delayMs = 0) {
  const servers = [];
  const sockets = new Set();
  let answered = 0;
  const proxy = {
    delayMs,
    /** While true, whatever is sent is lost, as when a server hangs. */
    isSilent: false,
    roundTrips: 0,
    bytesSent: 0,
    bytesReceived: 0,
    reset() {
      proxy.roundTrips = proxy.bytesSent = proxy.bytesReceived = answered = 0;
    },
    async listen(port, host = HOST) {
      const server = createServer({ noDelay: true }, (client) => link(client, connect({ port, host, noDelay: true })));
      servers.push(server);
      await once(server.listen(0, HOST), "listening");
      return server.address().port;
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await Promise.all(servers.map((server) => once(server.close(), "close")));
    },
  };

  function link(client, upstream) {
    let trip = 0;
    let delivered = Promise.resolve();
    const later = (action) => {
      const due = proxy.delayMs && new Promise((resolve) => setTimeout(resolve, proxy.delayMs));
      delivered = delivered.then(() => due).then(action);
    };
    client.on("data", (data) => {
      if (proxy.isSilent) return;
      trip = answered + 1;
      proxy.roundTrips = Math.max(proxy.roundTrips, trip);
      proxy.bytesSent += data.length;
      upstream.write(data);
    });
    upstream.on("data", (data) => {
      const answers = trip;
      later(() => {
        answered = Math.min(Math.max(answered, answers), proxy.roundTrips);
        proxy.bytesReceived += data.length;
        client.write(data);
      });
    });
    client.on("close", () => upstream.destroy());
    upstream.on("close", () => later(() => client.end()));
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    }
  }

  return proxy;
}

/**
 * The `store` option that reaches a server's URL through the proxy. A cluster tells clients its nodes' own addresses,
 * so for one this gives the options of a client that maps them, and the URL must list every node.
 */
export async function routeThrough(proxy, url) {
  const [, before, addresses, after] = /^([^/]*\/\/(?:[^/]*@)?)([^/?]+)(.*)$/.exec(url);
  const nodeAddressMap = {};
  for (const address of addresses.split(",")) {
    const [host, port] = address.split(":");
    nodeAddressMap[address] = { host: HOST, port: await proxy.listen(Number(port), host) };
  }
  const sockets = Object.values(nodeAddressMap);
  if (!url.startsWith("redis+cluster:")) return { url: `${before}${HOST}:${sockets[0].port}${after}` };
  const { username, password } = new URL(`${before}host`);
  const defaults = { username: decodeURIComponent(username), password: decodeURIComponent(password) };
  return { cluster: { rootNodes: sockets.map((socket) => ({ socket })), nodeAddressMap, defaults } };
}

/** Turns what `routeThrough` gave, perhaps in another process, into a `store` option and a way to let go of it. */
export async function storeAt({ url, cluster }) {
  if (url) return { store: url, release() {} };
  const { createCluster } = await import("@redis/client");
  const store = await createCluster(cluster)
    .on("error", () => {})
    .connect();
  return { store, release: () => store.destroy() };
}
