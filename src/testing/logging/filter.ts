import type { LogEntry } from '../core/cloud';
import { isBlock } from '../core/values';
import { type Comparison, type Filter, parseFilter } from './filter-parser';

export type EntryTest = (entry: LogEntry) => boolean;

const SEVERITIES = [
  'DEFAULT',
  'DEBUG',
  'INFO',
  'NOTICE',
  'WARNING',
  'ERROR',
  'CRITICAL',
  'ALERT',
  'EMERGENCY',
];
const ENTRY_FIELDS = new Set(
  `httpRequest insertId jsonPayload labels logName operation protoPayload receiveTimestamp resource severity
  sourceLocation spanId split textPayload timestamp trace traceSampled`.split(/\s+/),
);
const ORDERINGS = {
  '=': (order: number) => order === 0,
  '!=': (order: number) => order !== 0,
  '<': (order: number) => order < 0,
  '<=': (order: number) => order <= 0,
  '>': (order: number) => order > 0,
  '>=': (order: number) => order >= 0,
};

/** Compiles a filter in Cloud Logging's query language. Throws if Google would refuse it. */
export function compileFilter(source: string): EntryTest {
  return compile(parseFilter(source));
}

/** What lies at a path of an entry. A list on the way gives each of its elements. */
export function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((element) => valuesAt(element, path));
  const [name, ...rest] = path;
  if (name === undefined) return value === undefined ? [] : [value];
  return isBlock(value) && Object.hasOwn(value, name) ? valuesAt(value[name], rest) : [];
}

function compile(filter: Filter): EntryTest {
  switch (filter.kind) {
    case 'and':
    case 'or': {
      const tests = filter.operands.map(compile);
      if (tests[0] && tests.length === 1) return tests[0];
      const method = filter.kind === 'and' ? 'every' : 'some';
      return (entry) => tests[method]((test) => test(entry));
    }
    case 'not': {
      const test = compile(filter.operand);
      return (entry) => !test(entry);
    }
    case 'log-id':
      return (entry) => entry.logName.endsWith(`/logs/${encodeURIComponent(filter.value)}`);
    case 'text':
      return (entry) => contains(entry, filter.value);
    case 'comparison':
      return compileComparison(filter);
  }
}

/** A missing field fails every comparison, `!=` and `!~` too. */
function compileComparison(comparison: Comparison): EntryTest {
  const [first = '', ...rest] = comparison.path;
  const field = first.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  if (!ENTRY_FIELDS.has(field)) throw new Error(`A log entry has no field ${first}`);
  const test = valueTest(field, comparison);
  if (field === 'severity') return (entry) => test(entry.severity ?? 'DEFAULT');
  return (entry) => valuesAt(entry[field], rest).some(test);
}

function valueTest(field: string, { operator, value, quoted }: Comparison): (actual: unknown) => boolean {
  if (operator === ':') return !quoted && value === '*' ? () => true : (actual) => contains(actual, value);
  if (operator === '=~' || operator === '!~') {
    const pattern = re2(value);
    return (actual) => typeof actual === 'string' && pattern.test(actual) === (operator === '=~');
  }
  const holds = ORDERINGS[operator];
  if (!quoted && value === 'NULL_VALUE') return (actual) => holds(actual === null ? 0 : Number.NaN);
  return (actual) => !isBlock(actual) && holds(order(field, actual, value, quoted));
}

function order(field: string, actual: unknown, wanted: string, quoted: boolean): number {
  const [left, right] = [String(actual).toUpperCase(), wanted.toUpperCase()];
  if (field === 'severity') return SEVERITIES.indexOf(left) - SEVERITIES.indexOf(right);
  if (field === 'timestamp' || field === 'receiveTimestamp') return Date.parse(left) - Date.parse(right);
  // JSON carries 64-bit integers as text.
  const difference = typeof actual === 'number' || !quoted ? Number(left) - Number(right) : Number.NaN;
  return Number.isNaN(difference) ? Number(left > right) - Number(left < right) : difference;
}

function contains(value: unknown, part: string): boolean {
  return typeof value === 'object' && value !== null
    ? Object.values(value).some((child) => contains(child, part))
    : String(value).toLowerCase().includes(part.toLowerCase());
}

/** Google's RE2 has leading flags, which JavaScript lacks, and lacks look-around and back-references. */
function re2(pattern: string): RegExp {
  const bare = pattern.replace(/\\[^1-9]|\[(?:[^\]\\]|\\.)*\]/g, '_');
  if (/\(\?<?[=!]|\\[1-9]/.test(bare)) throw new Error(`RE2 does not accept the pattern ${pattern}`);
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  return new RegExp(pattern.slice(prefix.length), flags + (/\\p\{/.test(pattern) ? 'u' : ''));
}
