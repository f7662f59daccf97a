import { randomUUID } from 'node:crypto';
import { GoogleError } from '../../core/google-error';
import type { ApiRequest } from '../../core/http';
import { isBlock } from '../../core/values';

type Json = Readonly<Record<string, unknown>>;

export function newEtag(): string {
  return btoa(randomUUID().slice(-16));
}

export function checkEtag(request: ApiRequest, etag: string | undefined): void {
  const expected = request.headers['if-match'];
  if (expected && expected !== '*' && expected !== etag)
    throw new GoogleError(412, 'Precondition check failed.');
}

/** Patch semantics: objects merge, arrays are replaced whole, and null removes. */
export function patched<T extends Json>(current: T, patch: Json): T {
  const result = new Map(Object.entries(current));
  for (const [key, value] of Object.entries(patch)) {
    const old = result.get(key);
    if (value === null) result.delete(key);
    else result.set(key, isBlock(value) ? patched(isBlock(old) ? old : {}, value) : value);
  }
  return Object.fromEntries(result) as T;
}

/** Also drops keys that hold nothing. */
export function withoutKeys<T extends Json>(resource: T, keys: readonly string[]): T {
  const kept = Object.entries(resource).filter(
    ([key, value]) => value !== undefined && value !== null && !keys.includes(key),
  );
  return Object.fromEntries(kept) as T;
}
