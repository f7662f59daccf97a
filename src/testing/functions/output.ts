import { isBlock } from '../core/values';

/** The fields of the log entry that Cloud Run makes of a line of output. */
export function entryFields(
  line: string,
): { textPayload: string } | { jsonPayload: object; [field: string]: unknown } {
  const json = parsed(line);
  if (!isBlock(json)) return { textPayload: line };
  const { severity, 'logging.googleapis.com/labels': labels, ...jsonPayload } = json;
  return { jsonPayload, severity, labels };
}

export function parsed(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
