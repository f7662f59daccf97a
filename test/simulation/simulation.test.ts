import { STREAM_FUNCTION } from './setting';
import { playWeek } from './week';

const TIMEOUT_MS = 600_000;
const SEEDS = [100, 101, 102, 103, 104, 105];

test(
  'a busy week with faults breaks no invariant',
  async () => {
    const { violations, tally } = await playWeek(SEEDS);
    expect(violations).toEqual([]);
    expect(Object.keys(tally)).toEqual(
      expect.arrayContaining([
        'calls met by: kill',
        'changes: entries lost',
        'checked: foreign tags restored',
        'checked: rebuilds begun in the window',
        'damaged tables: verified, rows right',
        'patches raced',
      ]),
    );
  },
  TIMEOUT_MS,
);

test(
  'the checks fail on a deployment that is broken on purpose',
  async () => {
    const seeds = SEEDS.slice(0, 4);
    const { violations } = await playWeek(seeds, {
      backfill: { windowMinutes: 1440, startTime: '12:00', exclude: [`ods_seed${seeds[0]}`] },
      sandbox: ({ faults }) => faults.revoke('bigquery.tables.setCategory', STREAM_FUNCTION),
    });
    expect([...new Set(violations.map(({ invariant }) => invariant))].sort()).toEqual([
      'dead-letter',
      'foreign-tag',
      'repaired',
      'tagged',
      'window',
    ]);
  },
  TIMEOUT_MS,
);
