import { parseSql, SqlSyntaxError } from '../../src/sql/parser';

describe.each(['snowflake', 'bigquery', 'postgresql', 'mysql'] as const)('in %s', (dialect) => {
  const chain = '1+'.repeat(5000);

  test('a long chain of operators is refused before it is parsed', () => {
    const parse = () => parseSql(dialect, `ALTER TABLE t ADD COLUMN c INT DEFAULT (${chain}1)`);
    expect(parse).toThrow(SqlSyntaxError);
    expect(parse).toThrow(/too many operators/);
  });

  test('operators in a string or a comment are no chain', () => {
    expect(parseSql(dialect, `SELECT '${chain}' /* ${chain} */`)).toHaveLength(1);
  });
});
