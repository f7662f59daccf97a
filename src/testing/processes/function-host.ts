/** Preloaded into the Functions Framework, to stand in for Cloud Run's container. */
import { subscribe } from 'node:diagnostics_channel';
import { type IncomingMessage, Server } from 'node:http';
import { type AddressInfo, Server as NetServer } from 'node:net';
import { LOOPBACK } from '../core/loopback';
import { type HostMessage, INVOCATION_ENDED, INVOCATION_HEADER } from '../core/process-protocol';
import './clock';

process.on('disconnect', () => process.exit());

// The framework takes a port but no address, and would listen on every interface.
Server.prototype.listen = function (this: Server, _port: unknown, onListening: () => void): Server {
  this.keepAliveTimeout = 0;
  NetServer.prototype.listen.call(this, { port: 0, host: LOOPBACK, backlog: 4096 }, () => {
    onListening();
    process.send?.({ port: (this.address() as AddressInfo).port } satisfies HostMessage);
  });
  return this;
} as Server['listen'];

subscribe('http.server.response.finish', (event) => {
  const { headers } = (event as { request: IncomingMessage }).request;
  process.stdout.write(`\n${INVOCATION_ENDED}${String(headers[INVOCATION_HEADER])}\n`);
});
