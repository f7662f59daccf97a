import type { Finding, Position } from './types';

export function finding(construct: string, problem: string, position?: Position): Finding {
  if (!position) return { construct, message: `${problem}.` };
  return { construct, message: `${problem} (line ${position.line}, column ${position.column}).`, position };
}

export type UnreadableCause = 'syntax' | 'unsupported' | 'name' | 'limit';

/** SQL that cannot be analysed. The message can quote the SQL; the cause and the position cannot. */
export class UnreadableSql extends Error {
  readonly finding: Finding;

  constructor(
    readonly reason: UnreadableCause,
    construct: string,
    problem: string,
    position?: Position,
  ) {
    const found = finding(construct, problem, position);
    super(found.message);
    this.finding = found;
  }
}

/** Runs an analysis, and hands SQL that it cannot read to `otherwise`. */
export function unlessUnreadable<T>(analyse: () => T, otherwise: (error: UnreadableSql) => T): T {
  try {
    return analyse();
  } catch (error) {
    if (error instanceof UnreadableSql) return otherwise(error);
    if (!isStackOverflow(error)) throw error;
    return otherwise(new UnreadableSql('limit', 'nesting', 'The SQL is nested too deeply'));
  }
}

/** Judged by name, since an error from another realm is no instance of this one's RangeError. */
function isStackOverflow(error: unknown): boolean {
  return String(error).startsWith('RangeError: Maximum call stack');
}
