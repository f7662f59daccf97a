/** Times the classifier and the registry on one wide table, beside a tenth of the columns and entries. */
import { printTable } from '../src/cli/output';
import { ColumnJudge } from '../src/rules/verdicts';

const ENDINGS = ['email', 'total', 'name', 'created_at', 'lat', '전화번호'];
const RUNS = 7;

/** Each run has new names, so that none is answered from the classifier's memory of earlier ones. */
function time(size: number, run: number): number {
  const leaves = Array.from({ length: size }, (_, index) => ({
    path: `group${index % 100}.${'inner.'.repeat(13)}c${run}_${size}_${index}_${ENDINGS[index % ENDINGS.length]}`,
    type: 'STRING',
  }));
  const columns = Object.fromEntries(
    Array.from({ length: size * 2 }, (_, index) => [`ods.wide.group${index % 100}.listed${index}`, 'email']),
  );
  const started = performance.now();
  new ColumnJudge({ columns, classes: [] }).judge({ project: 'p', dataset: 'ods', table: 'wide' }, leaves);
  return performance.now() - started;
}

const rows = [1_000, 10_000].map((size) => {
  const times = Array.from({ length: RUNS }, (_, run) => time(size, run)).sort((a, b) => a - b);
  const median = times[Math.floor(RUNS / 2)] ?? NaN;
  return [String(size), String(size * 2), median.toFixed(0), ((median * 1000) / size).toFixed(0)];
});
printTable(['COLUMNS', 'REGISTRY ENTRIES', 'MEDIAN MS', 'MICROSECONDS A COLUMN'], rows);
