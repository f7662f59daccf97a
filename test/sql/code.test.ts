import { quotedParts, soleStatement } from '../../src/sql/syntax/code';

test.each([
  ['bigquery', '-- why\nSELECT 1 ; # done;\n', 'SELECT 1'],
  ['bigquery', `SELECT ';', "--", '''a;\n'b''', \`x;y\`;;`, `SELECT ';', "--", '''a;\n'b''', \`x;y\``],
  ['bigquery', "SELECT 'it\\'s;' /* ; */ AS a", "SELECT 'it\\'s;' /* ; */ AS a"],
  ['snowflake', "SELECT 'it''s;', $$;$$, a$$b // ;", "SELECT 'it''s;', $$;$$, a$$b"],
  ['snowflake', 'SELECT 1; SELECT 2', undefined],
  ['bigquery', ' /* nothing */ ;', undefined],
] as const)('the sole %s statement of %j is %j', (dialect, sql, expected) => {
  expect(soleStatement(dialect, sql)).toBe(expected);
});

test('quoted parts are literals and quoted names, and never comments', () => {
  expect(quotedParts('snowflake', `SELECT "a""b", 'x  Y' -- it's\n, $$z$$`)).toEqual([
    '"a""b"',
    "'x  Y'",
    '$$z$$',
  ]);
});
