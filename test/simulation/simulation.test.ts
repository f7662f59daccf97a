import { isRebuilt, STREAM_FUNCTION } from './setting';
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

// It tests the checks, not the product, and takes as long again.
const onRequest = process.env.SABOTAGE ? describe : describe.skip;

onRequest('with SABOTAGE set', () => {
  test(
    'the checks fail on a deployment that is broken on purpose',
    async () => {
      const ignored = SEEDS.find((seed) => !isRebuilt(seed));
      const { violations } = await playWeek(SEEDS, {
        backfill: { startTime: '04:15', windowMinutes: 45, exclude: [`ods_seed${ignored}`] },
        sandbox: ({ faults }) => {
          faults.revoke('bigquery.tables.setCategory', STREAM_FUNCTION);
          faults.onRequest({ method: 'PATCH', path: '/streams/', skip: 1, status: 403 });
        },
      });
      expect(violations.map(({ invariant }) => invariant)).toEqual(
        expect.arrayContaining(['tagged', 'repaired', 'window', 'stream', 'dead-letter']),
      );
    },
    TIMEOUT_MS,
  );
});
