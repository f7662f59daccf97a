import { analyzeQuery, referencedTables } from '../../src/sql';

const tables = {
  t: { columns: ['id', 'a', 'v', '"mixedCase"'], primaryKey: ['id'], rely: true },
  u: { columns: ['id', 'b'], primaryKey: ['id'], rely: true },
};
const analyze = (sql: string) => analyzeQuery({ dialect: 'snowflake', sql, tables });
const times = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => make(i));

describe('refresh support', () => {
  test.each([
    'SELECT DISTINCT a FROM t UNION SELECT b FROM u ORDER BY 1',
    'SELECT a, HLL(id) FROM t WHERE v > CURRENT_DATE GROUP BY a',
    'SELECT t.id FROM t FULL JOIN u ON t.id = u.id JOIN u w ON w.b < t.a',
    'SELECT f.value FROM t, LATERAL FLATTEN(v) f',
    "SELECT * FROM t PIVOT (SUM(id) FOR a IN ('x'))",
    "SELECT FLOOR(a, -1), a RLIKE 'x' FROM t WHERE v ILIKE 'y%'",
    'WITH unused AS (SELECT RANDOM()) SELECT id FROM t',
  ])('%s is incremental', (sql) => {
    expect(analyze(sql)).toMatchObject({ incremental: true, refresh: { blockers: [], warnings: [] } });
  });

  test.each([
    ['full', 'EXCEPT', 'SELECT id FROM t MINUS SELECT id FROM u'],
    ['full', 'LIMIT', 'WITH c AS (SELECT TOP 5 id FROM t) SELECT * FROM c'],
    ['full', 'CUBE', 'SELECT a FROM t GROUP BY CUBE (a)'],
    ['full', 'WITH RECURSIVE', 'WITH r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r'],
    ['full', 'subquery', 'SELECT id FROM t WHERE id IN (SELECT id FROM u)'],
    ['full', 'outer join', 'SELECT t.id FROM t LEFT JOIN u ON t.id = u.id AND t.a < u.b'],
    ['full', 'LATERAL', 'SELECT 1 FROM t, LATERAL (SELECT a)'],
    ['full', 'SEQ', 'SELECT * FROM t, LATERAL FLATTEN(v)'],
    ['full', 'NEXTVAL', 'SELECT ids.nextval FROM t'],
    ['full', 'CURRENT_DATE', 'SELECT CURRENT_DATE FROM t'],
    ['full', 'HLL', 'SELECT a FROM t GROUP BY a HAVING HLL(id) > 1'],
    ['full', 'RANK', 'SELECT RANK() OVER (ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t'],
    ['full', 'UNPIVOT', 'SELECT * FROM t UNPIVOT (x FOR k IN (a, v))'],
    ['full', 'SPLIT_TO_TABLE', "SELECT id FROM t, LATERAL SPLIT_TO_TABLE(a, ',')"],
    ['full', 'dynamic PIVOT', 'SELECT * FROM t PIVOT (SUM(id) FOR a IN (ANY))'],
    ['unsupported', 'SAMPLE', 'SELECT id FROM t SAMPLE (10) LIMIT 5'],
    ['unsupported', 'CURRENT_USER', 'SELECT CURRENT_USER() FROM t'],
    ['unsupported', 'a structured type', 'SELECT v::ARRAY(INT) FROM t'],
  ])('is %s because of %s', (mode, construct, sql) => {
    const { incremental, refresh } = analyze(sql);
    expect([incremental, refresh?.mode, refresh?.blockers[0].construct]).toEqual([false, mode, construct]);
  });

  test('warns of an unknown function and of a disputed one', () => {
    const { refresh } = analyze('SELECT mine(a), ANY_VALUE(v) FROM t GROUP BY a');
    expect(refresh?.warnings.map(({ construct }) => construct)).toEqual(['MINE', 'ANY_VALUE']);
  });

  test('is not judged for BigQuery or for unreadable SQL', () => {
    expect(analyzeQuery({ dialect: 'bigquery', sql: 'SELECT 1' }).incremental).toBeNull();
    expect(analyze('SELECT FROM WHERE').incremental).toBeNull();
  });
});

describe('columns and tables', () => {
  test('gives each output its stored name and its sources', () => {
    const table = { path: ['DB', 'S', 'T'], definition: 't' };
    expect(analyze('SELECT id AS Key, "mixedCase", a + 1 FROM db.s.t').columns).toEqual([
      { name: 'Key', resolvedName: 'KEY', sources: [{ table, column: 'ID', unchanged: true }] },
      {
        name: 'mixedCase',
        resolvedName: 'mixedCase',
        sources: [{ table, column: 'mixedCase', unchanged: true }],
      },
      { sources: [{ table, column: 'A', unchanged: false }] },
    ]);
  });

  test('does not guess the columns of * over an undefined table', () => {
    expect(analyze('SELECT * FROM elsewhere').columns).toBeNull();
  });

  test('matches the definition that shares the most parts, and none on a tie', () => {
    const defined = { x: tables.t, 'a.x': tables.t, 'b.y': tables.t, 'c.y': tables.t };
    const found = referencedTables({
      dialect: 'snowflake',
      sql: 'SELECT 1 FROM db.a.x, b.x, y',
      tables: defined,
    });
    expect(found.map(({ definition }) => definition)).toEqual(['a.x', 'x', undefined]);
  });

  test('lists tables, but neither CTEs nor arrays', () => {
    const sql =
      'WITH c AS (SELECT * FROM c) SELECT (SELECT 1 FROM o.items, d.inner_t) FROM c, `p.d.t` o, o.tags';
    const paths = referencedTables({ dialect: 'bigquery', sql }).map(({ path }) => path.join('.'));
    expect(paths).toEqual(['c', 'p.d.t', 'd.inner_t']);
  });

  test('throws for a definition whose key is not a column, and for an unknown dialect', () => {
    const wrong = { t: { columns: ['a'], primaryKey: ['id'] } };
    expect(() => analyzeQuery({ dialect: 'bigquery', sql: 'SELECT a FROM t', tables: wrong })).toThrow(
      /names id/,
    );
    expect(() => analyzeQuery({ dialect: 'oracle' as 'bigquery', sql: '' })).toThrow(/dialect must be/);
  });
});

describe('large SQL', () => {
  const chain = (count: number, step: (previous: string) => string) =>
    `WITH c0 AS (SELECT id FROM t), ${times(count, (i) => `c${i + 1} AS (${step(`c${i}`)})`).join()} SELECT id FROM c${count}`;

  test.each([
    [
      'CTEs that each read the last one twice',
      chain(60, (c) => `SELECT id FROM ${c} a JOIN ${c} b USING (id)`),
    ],
    [
      'aliases that each use the last one twice',
      `SELECT id, a AS x0, ${times(80, (i) => `x${i} + x${i} AS x${i + 1}`).join()} FROM t`,
    ],
    [
      'many one-to-one joins',
      `SELECT t.id FROM t ${times(60, (i) => `LEFT JOIN u u${i} ON u${i}.id = t.id`).join(' ')}`,
    ],
    ['a long IN list', `SELECT id FROM t WHERE a IN (${times(5000, String).join()})`],
  ])('finds the key through %s', (_, sql) => {
    expect(analyze(sql).keys[0].columns).toEqual(['id']);
  });

  test('lists at most 16 of very many keys', () => {
    const sql = `SELECT ${times(20, (i) => `u${i}.id a${i}, u${i}.id b${i}`).join()} FROM ${times(20, (i) => `u u${i}`).join()}`;
    expect(analyze(sql).keys).toHaveLength(16);
  });

  test.each([
    [/limit is 262144/, `SELECT '${'x'.repeat(300_000)}'`],
    [/too many operators/, `SELECT ${times(5000, () => 'a').join('+')} FROM t`],
    [/too many operators/, times(2000, () => 'SELECT 1').join(' UNION ALL ')],
    [/nested too deeply/, `SELECT ${'('.repeat(5000)}1${')'.repeat(5000)}`],
    [/more than 200000 columns/, chain(40, (c) => `SELECT *, * FROM ${c}`)],
    [/one statement, found 2/, 'SELECT 1; SELECT 2'],
    [/one statement, found 0/, '-- nothing'],
  ])('refuses with %s', (message, sql) => {
    expect(analyze(sql)).toMatchObject({ keys: [], unreadable: { message: expect.stringMatching(message) } });
  });
});
