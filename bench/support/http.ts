import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Costs a fraction of `fetch`, which would take its CPU from the process that is measured. */
export async function send(url: string, body?: object): Promise<{ status: number; text: string }> {
  const sent = request(url, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json' },
  });
  sent.end(JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  return { status: response.statusCode ?? 0, text: await text(response) };
}

export async function json<T>(...call: Parameters<typeof send>): Promise<T> {
  const { status, text } = await send(...call);
  if (status >= 300) throw new Error(`${call[0]} answered ${status}: ${text}`);
  return JSON.parse(text) as T;
}
