/** Preloaded into the Functions Framework: keeps it on loopback, and tells the benchmark its port and memory. */
import { Server } from 'node:http';
import { type AddressInfo, Server as NetServer } from 'node:net';
import { peakMemory } from './peak-memory';

process.on('disconnect', () => process.exit());
process.on('message', () => process.send?.(peakMemory()));

Server.prototype.listen = function (this: Server, _port: unknown, onListening: () => void): Server {
  this.keepAliveTimeout = 0;
  NetServer.prototype.listen.call(this, { port: 0, host: '127.0.0.1' }, () => {
    onListening();
    process.send?.((this.address() as AddressInfo).port);
  });
  return this;
} as Server['listen'];
