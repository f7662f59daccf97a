import { dml } from './dml';
import { startsQuery } from './expression';
import { newScope, query } from './query';
import { invalidQuery, split, tokenize } from './syntax';

export { duckType } from './duckdb-text';
export { SESSION_SETUP } from './functions';

/**
 * Translates one GoogleSQL query or DML statement for a DuckDB connection that has run `SESSION_SETUP`.
 * `table` gives DuckDB's name for a table's path.
 */
export function toDuckDb(sql: string, table: (path: readonly string[]) => string, now = Date.now()): string {
  const [tokens = [], ...others] = split(tokenize(sql), ';');
  if (others.length > 0) throw invalidQuery('Expected one statement');
  const parameter = (name: string): never => {
    throw invalidQuery(`Query parameter '${name}' not found`);
  };
  const scope = newScope({ table, parameter, variable: () => undefined, now });
  return startsQuery(tokens) ? query(tokens, scope) : dml(tokens, scope, table);
}
