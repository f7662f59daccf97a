import fc from 'fast-check';
import type { Field } from '../../../src/rules/table';
import { mergeScript, type MergeSpec } from '../../../src/sql/merge/script';
import { ScriptEngine } from '../../support/script-engine';

const DUCK_TYPES = { FLOAT64: 'DOUBLE', GEOGRAPHY: 'VARCHAR' };
const quoted = (name: string) => `"${name}"`;
const duckColumns = (fields: readonly Field[]) =>
  fields.map((f) => `${quoted(f.name)} ${duckType(f)}`).join(', ');
function duckType(field: Field): string {
  const type = field.fields ? `STRUCT(${duckColumns(field.fields)})` : (DUCK_TYPES[field.type] ?? field.type);
  return field.mode === 'REPEATED' ? `${type}[]` : type;
}

const ID = { name: 'id', type: 'INT64' };
const NOTE = { name: 'note', type: 'STRING' };
const target = { project: 'acme', dataset: 'mart', table: 'copy' };

let engine: ScriptEngine;
beforeAll(async () => (engine = await ScriptEngine.start()));
afterAll(() => engine.stop());

/** An empty source, an empty target, and the script between them. */
async function setUp(schema: Field[], overrides: Partial<MergeSpec> = {}) {
  for (const name of ['source', 'acme.mart.copy']) {
    await engine.sql(`CREATE OR REPLACE TABLE ${name} (${duckColumns(schema)})`);
  }
  const spec = {
    target,
    schema,
    key: ['id'],
    query: 'SELECT * FROM source',
    maxDeleteShare: 1,
    ...overrides,
  };
  return mergeScript(spec);
}

const overwrite = (rows: string[]) =>
  engine.sql(`DELETE FROM source; ${rows.map((row) => `INSERT INTO source VALUES (${row});`).join('')}`);
const rowsOf = async (table: string) =>
  (await engine.sql(`SELECT whole::VARCHAR FROM ${table} AS whole ORDER BY 1`)).flat();
const stored = () => rowsOf('acme.mart.copy');
const temporaryTables = () => engine.sql('SELECT table_name FROM duckdb_tables() WHERE temporary');

describe('after random overwrites', () => {
  const point = [
    { name: 'x', type: 'FLOAT64' },
    { name: 'doc', type: 'JSON' },
  ];
  const columns: [Field, string[]][] = [
    [ID, ['NULL', '1', '2']],
    [{ name: 'weight', type: 'FLOAT64' }, ['NULL', "'NaN'", '0.5']],
    [NOTE, ['NULL', "''", "'null'"]],
    [{ name: 'score', type: 'FLOAT64' }, ['NULL', "'NaN'", "'Infinity'"]],
    [{ name: 'tags', type: 'STRING', mode: 'REPEATED' }, ['[]', "['a', 'b']", "['b', 'a']"]],
    [{ name: 'doc', type: 'JSON' }, ['NULL', "'null'", `'{"a":1}'`]],
    [
      { name: 'at', type: 'RECORD', fields: point },
      ['NULL', '{x: NULL, doc: NULL}', "{x: 'NaN'::DOUBLE, doc: 'null'}"],
    ],
  ];
  const row = fc.tuple(...columns.map(([, values]) => fc.constantFrom(...values)));
  const keyOf = (values: string[]) => values.slice(0, 2).join();
  const snapshot = fc.uniqueArray(row, { selector: keyOf, maxLength: 7 });

  test('the table equals the result, only differing rows are written, and a second run writes none', async () => {
    const property = fc.asyncProperty(
      fc.array(snapshot, { minLength: 2, maxLength: 4 }),
      async (snapshots) => {
        const schema = columns.map(([field]) => field);
        const script = await setUp(schema, { key: ['id', 'weight'] });
        let before = new Map<string, string>();
        for (const rows of snapshots) {
          const after = new Map(rows.map((values) => [keyOf(values), values.join()]));
          const keys = new Set([...before.keys(), ...after.keys()]);
          await overwrite([...after.values()]);

          expect(await engine.run(script)).toBe(
            [...keys].filter((key) => before.get(key) !== after.get(key)).length,
          );
          expect(await stored()).toEqual(await rowsOf('source'));
          expect(await engine.run(script)).toBe(0);
          before = after;
        }
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 15 });
  });

  const more: [Field, string[]][] = [
    [
      { name: 'path', type: 'RECORD', mode: 'REPEATED', fields: point },
      ['[{x: 1, doc: NULL}]', "[{x: 1, doc: 'null'}]"],
    ],
    [{ name: 'wait', type: 'INTERVAL' }, ['NULL', 'INTERVAL 1 MONTH', 'INTERVAL 30 DAY']],
    [{ name: 'route', type: 'GEOGRAPHY' }, ['NULL', "'LINESTRING(0 0, 1 1)'", "'LINESTRING(1 1, 0 0)'"]],
  ];
  test.each([...columns.slice(1), ...more])('a change to %j alone is written once', async (field, values) => {
    const script = await setUp([ID, field]);
    for (const value of [...values, values[0]]) {
      await overwrite([`1, ${value}`]);
      expect([await engine.run(script), await engine.run(script)]).toEqual([1, 0]);
    }
  });
});

test('rewriting a million rows with 1% changed writes 1% of them', async () => {
  const script = await setUp([{ ...ID, mode: 'REQUIRED' }, NOTE], { maxDeleteShare: 0.5 });
  await engine.sql("INSERT INTO acme.mart.copy SELECT range, 'old' FROM range(1000000)");
  // 2,000 rows go, 2,000 come and 6,000 change.
  await engine.sql(
    "INSERT INTO source SELECT range, IF(range BETWEEN 500000 AND 505999, 'new', 'old') FROM range(2000, 1002000)",
  );

  expect(await engine.run(script)).toBe(10_000);
  expect(await engine.sql('SELECT count(*) FROM (FROM source EXCEPT FROM acme.mart.copy)')).toEqual([['0']]);
  expect(await engine.sql('SELECT count(*) FROM acme.mart.copy')).toEqual([['1000000']]);
});

test('a NULL array equals the empty array that BigQuery stores for it', async () => {
  const script = await setUp([ID, { name: 'tags', type: 'STRING', mode: 'REPEATED' }]);
  await overwrite(['1, NULL']);
  expect([await engine.run(script), await engine.run(script)]).toEqual([1, 0]);
  expect(await engine.sql('SELECT tags FROM acme.mart.copy')).toEqual([[[]]]);
});

test('a table whose columns are all in the key only inserts and deletes', async () => {
  const script = await setUp([ID, NOTE], { key: ['id', 'note'] });
  await overwrite(["1, 'a'", '2, NULL']);
  await engine.run(script);
  await overwrite(["1, 'b'", '2, NULL']);
  expect(await engine.run(script)).toBe(2);
});

test('a table of at most one row is updated in place', async () => {
  const script = await setUp([ID, NOTE], { key: [], maxDeleteShare: 0 });
  await overwrite(["NULL, 'a'"]);
  await engine.run(script);
  await overwrite(["2, 'b'"]);
  expect([await engine.run(script), await engine.run(script)]).toEqual([1, 0]);
  await overwrite(["2, 'b'", "3, 'c'"]);
  await expect(engine.run(script)).rejects.toThrow('returned more than one row');
});

test('columns may be named like keywords, like the aliases, or with quotes and spaces', async () => {
  const names = ['select', 'old_row', 'NEW_ROW', 'deletes', "it's; here"];
  const script = await setUp([ID, ...names.map((name) => ({ name, type: 'INT64' }))]);
  await overwrite(['1, 1, 1, 1, 1, 1']);
  await engine.run(script);
  await overwrite(['1, 1, 2, 1, 1, 3']);
  expect(await engine.run(script)).toBe(1);
  expect(await stored()).toEqual(await rowsOf('source'));
});

test('the query appears once, unchanged, and nothing opens a transaction', async () => {
  const query = "SELECT id, '''two\nlines''' AS note FROM source";
  const script = await setUp([ID, NOTE], { query, maxDeleteShare: 0.5 });
  expect(script.split(query)).toHaveLength(2);
  expect(script).not.toMatch(/TRANSACTION|IS NOT DISTINCT FROM/);
});

test('keys that an overlapping run also inserted are left once', async () => {
  const script = await setUp([ID, NOTE]);
  await overwrite(["1, 'a'", "NULL, 'b'", "3, 'c'"]);
  const otherRun = () => engine.sql("INSERT INTO acme.mart.copy VALUES (1, 'a'), (NULL, 'older')");

  await engine.run(script, otherRun);

  expect(await stored()).toEqual(await rowsOf('source'));
});

describe('before any write', () => {
  const FOUR_ROWS = ["1, 'a'", "2, 'b'", "3, 'c'", "NULL, 'd'"];
  async function filled(overrides: Partial<MergeSpec> = {}) {
    const first = await setUp([ID, NOTE]);
    const script = await setUp([ID, NOTE], overrides);
    await overwrite(FOUR_ROWS);
    await engine.run(first);
    return script;
  }
  async function expectRefusal(script: string, message: string | RegExp) {
    const before = await stored();
    await expect(engine.run(script)).rejects.toThrow(message);
    expect(await stored()).toEqual(before);
    expect(await temporaryTables()).toEqual([]);
  }

  test.each(['1', '9', 'NULL'])('a duplicate of the key %s stops the run', async (key) => {
    const script = await filled();
    await overwrite(["2, 'changed'", `${key}, 'x'`, `${key}, 'y'`]);
    await expectRefusal(script, 'The query for acme.mart.copy returned duplicate keys (id)');
  });

  test.each([[[]], [["1, 'a'", "7, 'x'", "8, 'y'", "9, 'z'"]]])(
    'losing most rows to %j stops the run',
    async (rows) => {
      const script = await filled({ maxDeleteShare: 0.5 });
      await overwrite(rows);
      await expectRefusal(script, 'would delete more than 50% of the rows of acme.mart.copy');
    },
  );

  test('deleting exactly the allowed share goes ahead, and leaves no temporary table', async () => {
    const script = await filled({ maxDeleteShare: 0.5 });
    await overwrite(FOUR_ROWS.slice(2));
    expect(await engine.run(script)).toBe(2);
    expect(await temporaryTables()).toEqual([]);
  });

  test.each([
    ['an extra column', 'id, note, 1 AS extra'],
    ['a missing column', 'id'],
    ['a renamed column', 'id, note AS memo'],
    ['a changed type', 'id::DOUBLE AS id, note'],
  ])('%s stops the run, and the error shows both shapes', async (_, selected) => {
    const script = await filled({ query: `SELECT ${selected} FROM source` });
    await expectRefusal(
      script,
      /no longer fits acme.mart.copy.* returns STRUCT\(id .* holds STRUCT\(id BIGINT, note/,
    );
  });

  test('swapped members of a struct stop the run', async () => {
    const pair = { name: 'pair', type: 'RECORD', fields: [NOTE, { name: 'memo', type: 'STRING' }] };
    const script = await setUp([ID, pair], {
      query: "SELECT 1::BIGINT AS id, {memo: 'm', note: 'n'} AS pair",
    });
    await expectRefusal(script, 'no longer fits');
  });

  test('columns in another order or case still fit', async () => {
    expect(await engine.run(await filled({ query: 'SELECT note AS NOTE, id FROM source' }))).toBe(0);
  });
});
