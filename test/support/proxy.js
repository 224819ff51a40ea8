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
    async listen(port) {
      const server = createServer({ noDelay: true }, (client) =>
        link(client, connect({ port, host: HOST, noDelay: true })),
      );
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
