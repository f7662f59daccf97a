import { readFileSync } from 'node:fs';
import { analyzeQuery, type QueryInput } from '../src/sql';

interface Case extends QueryInput {
  readonly id: string;
  /** Output names in any case and order. Empty means at most one row, and null means no key. */
  readonly expectedKey: readonly string[] | null;
  readonly snowflakeDocumented: boolean;
  readonly incremental: boolean | null;
}

const [file] = process.argv.slice(2);
if (!file) {
  console.error('usage: npx tsx bench/sql-corpus.ts CORPUS.json');
  process.exit(2);
}

const normal = (columns: readonly string[]): string =>
  columns
    .map((name) => name.toLowerCase())
    .sort()
    .join();
const scores = new Map<string, { right: number; total: number }>();

for (const expected of JSON.parse(readFileSync(file, 'utf8')) as Case[]) {
  const { keys, noKey, incremental, refresh } = analyzeQuery(expected);
  const score = (measure: string, isRight: boolean): void => {
    const { right, total } = scores.get(measure) ?? { right: 0, total: 0 };
    scores.set(measure, { right: right + Number(isRight), total: total + 1 });
    if (!isRight)
      console.log(`${expected.id}: missed "${measure}"`, JSON.stringify({ keys, noKey, refresh }));
  };
  const { expectedKey } = expected;
  if (expectedKey === null) score('no key claimed where there is none', keys.length === 0);
  else {
    const match = keys.find((key) => normal(key.columns) === normal(expectedKey));
    score(expected.snowflakeDocumented ? 'documented keys found' : 'other keys found', match !== undefined);
    if (match) score('documented flag right', match.documented === expected.snowflakeDocumented);
    const others = keys.filter((key) => key !== match).map((key) => `(${key.columns.join(', ')})`);
    if (others.length > 0) console.log(`${expected.id}: also claims ${others.join(' ')}`);
  }
  score('refresh support right', incremental === expected.incremental);
}
console.table(Object.fromEntries(scores));
