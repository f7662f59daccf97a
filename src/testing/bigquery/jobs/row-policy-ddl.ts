import { GoogleError } from '../../core/google-error';
import type { Cursor } from '../googlesql/cursor';
import { sourceOf, split } from '../googlesql/syntax';
import type { Statement } from './statement';

/** `CREATE [OR REPLACE] ROW ACCESS POLICY`, from after the word POLICY. */
export function createRowPolicy(statement: Statement, cursor: Cursor, sql: string, replaces: boolean): void {
  statement.job.statementType = 'CREATE_ROW_ACCESS_POLICY';
  const id = cursor.name();
  cursor.expect('ON');
  const table = statement.permitted(
    statement.session.tableAt(cursor.path()),
    'bigquery.rowAccessPolicies.create',
  );
  const grantees = cursor.accept('GRANT TO')
    ? split(cursor.group()).map(([member]) => member?.text ?? '')
    : [];
  cursor.expect('FILTER USING');
  const others = table.rowPolicies.filter((policy) => policy.id !== id);
  if (others.length < table.rowPolicies.length && !replaces) {
    throw new GoogleError(409, `Already Exists: RowAccessPolicy ${id}`);
  }
  table.rowPolicies = [...others, { id, grantees, filter: sourceOf(sql, cursor.group()) }];
}

/** `DROP ALL ROW ACCESS POLICIES`, from after the word ON. */
export function dropRowPolicies(statement: Statement, cursor: Cursor): void {
  statement.job.statementType = 'DROP_ROW_ACCESS_POLICY';
  statement.permitted(
    statement.session.tableAt(cursor.path()),
    'bigquery.rowAccessPolicies.delete',
  ).rowPolicies = [];
}
