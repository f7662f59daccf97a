import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Access, ADMINISTRATOR } from './cloud';
import { GoogleError } from './google-error';
import { type ApiRequest, Reply } from './http';
import { TIME_HEADER } from './process-protocol';
import { Routes } from './routes';
import { parseObject } from './values';
import type { VirtualClock } from './virtual-clock';

/** A call to one of the sandbox's APIs. */
export interface SandboxRequest {
  /** The caller's email. */
  readonly principal: string;
  /** The HTTP method, in upper case. */
  readonly method: string;
  /** The path as it was sent, without the query string. */
  readonly path: string;
  /** The HTTP status of the answer, or 0 if the caller got none. */
  readonly status: number;
}

export type Call = Omit<SandboxRequest, 'status'>;

/** Stands between a call and its route. Returning undefined cuts the connection. */
export type Interceptor = (call: Call, serve: () => Promise<Reply>) => Promise<Reply | undefined>;

/** No two changes share a timestamp, since each call takes this long. */
const CALL_MS = 1;

/** Authenticates, routes, answers and records each call. */
export class ApiServer {
  readonly routes = new Routes();
  readonly requests: SandboxRequest[] = [];
  interceptor: Interceptor = (_call, serve) => serve();

  constructor(
    private readonly clock: VirtualClock,
    private readonly access: Access,
  ) {}

  readonly listener = (incoming: IncomingMessage, outgoing: ServerResponse): void => {
    const chunks: Buffer[] = [];
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk));
    incoming.on('end', () => void this.answer(incoming, Buffer.concat(chunks), outgoing));
  };

  private async answer(incoming: IncomingMessage, body: Buffer, outgoing: ServerResponse): Promise<void> {
    const { url = '', method = '', headers } = incoming;
    const [path = ''] = url.split('?', 1);
    const principal = principalOf(headers.authorization);
    const call = { principal, method, path };
    const query = new URLSearchParams(url.slice(path.length));

    const serve = (): Promise<Reply> =>
      this.dispatch({ ...call, query, headers, body }).catch((error: unknown) => this.refusal(error));
    const reply = await this.interceptor(call, serve).catch((error: unknown) => this.refusal(error));

    this.requests.push({ ...call, status: reply?.status ?? 0 });
    if (!reply) return void outgoing.destroy();
    outgoing.writeHead(reply.status, { ...reply.headers, [TIME_HEADER]: this.clock.now() }).end(reply.body);
  }

  private async dispatch(request: Omit<ApiRequest, 'param' | 'json' | 'require'>): Promise<Reply> {
    this.clock.reach(this.clock.now() + CALL_MS);
    if (!/^[^\s@:]+@[^\s@]+$/.test(request.principal)) {
      throw new GoogleError(401, 'To act as someone in the sandbox, send their bare email as the token');
    }
    const { handler, params } = this.routes.find(request.method, request.path);
    const result = await handler({
      ...request,
      param: (name) => decodeSegment(params[name] ?? ''),
      json: () => parseBody(request.body),
      require: (permission, resource) => this.access.require(request.principal, permission, resource),
    });
    return result instanceof Reply ? result : jsonReply(200, result);
  }

  private refusal(error: unknown): Reply {
    if (error instanceof GoogleError) return errorReply(error);
    // A fault in the sandbox or in a test's hook must fail the test, and not pass for an outage.
    this.clock.track(Promise.reject(error as Error));
    return this.refusal(new GoogleError(500, `The sandbox failed: ${String(error)}`));
  }
}

/** A client library insists on some token, so one that names nobody counts as none. */
function principalOf(authorization = ''): string {
  return authorization.includes('@') ? authorization.replace(/^Bearer /i, '') : ADMINISTRATOR;
}

export function errorReply(error: GoogleError): Reply {
  return jsonReply(error.code, error.body);
}

function jsonReply(status: number, body: object): Reply {
  return new Reply(status, JSON.stringify(body), { 'content-type': 'application/json; charset=UTF-8' });
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new GoogleError(400, `"${segment}" is not validly percent-encoded`);
  }
}

function parseBody(body: Buffer): object {
  const parsed = parseObject(body.toString() || '{}');
  if (!parsed) throw new GoogleError(400, 'Invalid JSON payload received', { reason: 'parseError' });
  return parsed;
}
