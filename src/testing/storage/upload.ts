import { GoogleError } from '../core/google-error';
import type { ApiRequest } from '../core/http';
import type { ObjectAttributes } from './bucket';

export interface Upload extends ObjectAttributes {
  readonly name?: string;
  readonly data: Buffer;
}

/** Reads a `media` or `multipart` upload. */
export function readUpload({ query, headers, body }: ApiRequest): Upload {
  const name = query.get('name') ?? undefined;
  const contentType = headers['content-type'];
  const type = query.get('uploadType') ?? 'media';
  if (type === 'media') return { name, contentType, data: body };
  if (type !== 'multipart') throw new GoogleError(400, `The sandbox does not serve ${type} uploads`);

  const [, boundary] = /boundary="?([^";]+)/.exec(contentType ?? '') ?? [];
  // Latin-1 maps bytes to characters one to one, so binary content survives the split.
  const [, description, content, end] = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`);
  try {
    if (!description || !content || !end?.startsWith('--')) throw new Error('expected two parts');
    const attributes = JSON.parse(bodyOf(description).toString()) as Omit<Upload, 'data'>;
    return {
      name,
      contentType: /^content-type: *(.+)$/im.exec(content)?.[1],
      ...attributes,
      data: bodyOf(content),
    };
  } catch (error) {
    throw new GoogleError(400, `Malformed multipart body: ${String(error)}`);
  }
}

function bodyOf(part: string): Buffer {
  return Buffer.from(part.slice(part.indexOf('\r\n\r\n') + 4), 'latin1');
}
