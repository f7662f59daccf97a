import { createHash } from 'node:crypto';
import type { Block } from '../core/cloud';
import { text } from '../core/values';

/** Stands in for a number that Google assigns. The same seed gives the same number. */
export function assignedNumber(seed: string, digits: number): string {
  const hash = createHash('sha256').update(seed).digest().readBigUInt64BE();
  const lowest = 10n ** BigInt(digits - 1);
  return String(lowest + (hash % (8n * lowest)));
}

export function projectNumberOf(project: string): string {
  return /^\d+$/.test(project) ? project : assignedNumber(project, 12);
}

export function lastSegment(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}

/** `projects/P/COLLECTION/ID`, from an attribute that holds either the id or the whole name. */
export function projectName(values: Block, collection: string, attribute = 'name'): string {
  const name = text(values, attribute);
  return name.startsWith('projects/') ? name : `projects/${text(values, 'project')}/${collection}/${name}`;
}

/** `projects/P/locations/L/COLLECTION/ID`, likewise. */
export function regionalName(values: Block, collection: string, attribute = 'name'): string {
  const location = (text(values, 'location') || text(values, 'region')).toLowerCase();
  return projectName(values, `locations/${location}/${collection}`, attribute);
}

export function bucketName(bucket: string): string {
  return `projects/_/buckets/${bucket.replace(/^b\//, '')}`;
}
