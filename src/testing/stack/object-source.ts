import { resolve } from 'node:path';
import type { Resource } from '../core/cloud';
import { text } from '../core/values';

/** A bucket object's `source` is relative to the directory in which Terraform runs. This makes it absolute. */
export function withSourceIn(directory: string, resource: Resource): Resource {
  const source = resource.type === 'google_storage_bucket_object' && text(resource.values, 'source');
  return source
    ? { ...resource, values: { ...resource.values, source: resolve(directory, source) } }
    : resource;
}
