import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

export const LOOPBACK = '127.0.0.1';

export interface LoopbackServer {
  /** `127.0.0.1:PORT`. */
  readonly host: string;
  readonly close: () => Promise<void>;
}

export async function serveOnLoopback(listener: RequestListener): Promise<LoopbackServer> {
  // An idle connection that the server closed would race with the client's next request.
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen({ port: 0, host: LOOPBACK, backlog: 4096 }), 'listening');
  return {
    host: `${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    close: async () => {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
