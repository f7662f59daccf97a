import type { IncomingHttpHeaders } from 'node:http';
import { GoogleError } from './google-error';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface ApiRequest {
  /** The caller's email. A request whose token is no email comes from `ADMINISTRATOR`. */
  readonly principal: string;
  readonly method: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
  /** What a `{name}` of the route's pattern matched, percent-decoded. */
  param(name: string): string;
  /** The body as a JSON object: `{}` if it is empty, a 400 if it is malformed. */
  json<T extends object>(): Partial<T>;
  /** Throws a 403 that names the permission, unless the caller holds it on the resource or above it. */
  require(permission: string, resource: string): void;
}

/** An answer other than 200 with JSON. */
export class Reply {
  constructor(
    readonly status: number,
    readonly body: Buffer | string = '',
    readonly headers: Readonly<Record<string, string>> = {},
  ) {}
}

/** Returns a JSON body or a `Reply`, or throws a `GoogleError`. */
export type Handler = (request: ApiRequest) => object | Promise<object>;

/** One page of a list. Pages are short by default, so that a caller that ignores the token is caught. */
export function pageOf<T>(
  items: readonly T[],
  query: URLSearchParams,
  sizes: { readonly usual: number; readonly most: number } = { usual: 50, most: 1000 },
): { readonly items: T[]; readonly nextPageToken?: string } {
  const start = Number(Buffer.from(query.get('pageToken') ?? '', 'base64url').toString());
  if (!Number.isInteger(start) || start < 0) throw new GoogleError(400, 'The page token is not valid');
  const asked = Number(query.get('maxResults') ?? query.get('pageSize'));
  const end = start + (asked > 0 ? Math.min(asked, sizes.most) : sizes.usual);
  const nextPageToken = end < items.length ? Buffer.from(String(end)).toString('base64url') : undefined;
  return { items: items.slice(start, end), nextPageToken };
}
