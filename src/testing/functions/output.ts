import type { Block } from '../core/cloud';

/** The fields of the log entry that Cloud Run makes of a line of output. */
export function entryFields(line: string, json: Block | undefined): object {
  if (!json) return { textPayload: line };
  const { severity, 'logging.googleapis.com/labels': labels, ...jsonPayload } = json;
  return { jsonPayload, severity, labels };
}
