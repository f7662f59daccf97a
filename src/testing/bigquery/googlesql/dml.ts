import { Cursor } from './cursor';
import { quoteName } from './duckdb-text';
import { expression, startsQuery } from './expression';
import { joins, query } from './query';
import type { Scope } from './scope';
import { invalidQuery, split, type Token } from './syntax';

/** Translates INSERT, UPDATE, DELETE or MERGE. `target` gives the name of the table that is written. */
export function dml(
  tokens: readonly Token[],
  scope: Scope,
  target: (path: readonly string[]) => string,
): string {
  const cursor = new Cursor(tokens);
  const verb = cursor.next().text.toUpperCase();
  cursor.accept(verb === 'DELETE' ? 'FROM' : 'INTO');
  const path = cursor.path();
  const table = target(path);
  if (verb === 'INSERT') return `INSERT INTO ${table} ${inserted(cursor, scope)}`;

  const alias = cursor.alias() ?? path.at(-1) ?? '';
  const aliasedTable = `${table} AS ${quoteName(alias)}`;
  scope.aliases.add(alias.toLowerCase());
  if (verb === 'MERGE') return `MERGE INTO ${aliasedTable} ${mergeClauses(cursor, scope, alias)}`;
  if (verb === 'DELETE') return `DELETE FROM ${aliasedTable} ${where(verb, cursor, scope)}`;
  cursor.expect('SET');
  const changes = cursor.until('FROM', 'WHERE');
  const from = cursor.accept('FROM') ? `FROM ${joins(cursor.until('WHERE'), scope)}` : '';
  return `UPDATE ${aliasedTable} SET ${assignments(changes, scope, alias)} ${from} ${where(verb, cursor, scope)}`;
}

function where(verb: string, cursor: Cursor, scope: Scope): string {
  if (!cursor.sees('WHERE')) throw invalidQuery(`${verb} must have a WHERE clause`);
  return expression(cursor.rest(), scope);
}

function inserted(cursor: Cursor, scope: Scope): string {
  const first = cursor.peek();
  const listsColumns = first?.kind === '(' && !startsQuery(first.children);
  const names = listsColumns
    ? split(cursor.group()).map((name) => quoteName(new Cursor(name).name()))
    : undefined;
  const rows = cursor.accept('VALUES')
    ? `VALUES ${expression(cursor.rest(), scope)}`
    : query(cursor.rest(), scope);
  return names ? `(${names.join(', ')}) ${rows}` : rows;
}

function assignments(tokens: readonly Token[], scope: Scope, alias: string): string {
  const values = new Map<string, string>();
  for (const assignment of split(tokens)) {
    const cursor = new Cursor(assignment);
    const path = cursor.path().map((part) => quoteName(part.toLowerCase()));
    cursor.expect('=');
    if (path.length > 1 && path[0] === quoteName(alias.toLowerCase())) path.shift();
    const [column = '', ...members] = path;
    const current = values.get(column) ?? `${quoteName(alias)}.${column}`;
    values.set(column, withMember(current, members, expression(cursor.rest(), scope)));
  }
  return [...values].map(([column, value]) => `${column} = ${value}`).join(', ');
}

function withMember(struct: string, [member, ...deeper]: readonly string[], value: string): string {
  if (member === undefined) return value;
  return `struct_update(${struct}, ${member} := ${withMember(`(${struct}).${member}`, deeper, value)})`;
}

function mergeClauses(cursor: Cursor, scope: Scope, alias: string): string {
  cursor.expect('USING');
  const parts = ['USING', joins(cursor.until('ON'), scope)];
  cursor.expect('ON');
  parts.push(`ON (${expression(cursor.until('WHEN'), scope)})`);
  while (cursor.accept('WHEN')) {
    const phrases = ['MATCHED', 'NOT MATCHED BY SOURCE', 'NOT MATCHED BY TARGET', 'NOT MATCHED'];
    const match = phrases.find((phrase) => cursor.accept(phrase));
    if (!match) throw cursor.unexpected('MATCHED');
    parts.push('WHEN', match, expression(cursor.until('THEN'), scope), 'THEN');
    cursor.expect('THEN');
    parts.push(mergeAction(new Cursor(cursor.until('WHEN')), scope, alias));
  }
  return `${parts.join(' ')} RETURNING merge_action`;
}

function mergeAction(cursor: Cursor, scope: Scope, alias: string): string {
  if (cursor.accept('UPDATE SET')) return `UPDATE SET ${assignments(cursor.rest(), scope, alias)}`;
  if (cursor.accept('INSERT ROW')) return 'INSERT';
  if (cursor.accept('INSERT')) return `INSERT ${inserted(cursor, scope)}`;
  cursor.expect('DELETE');
  return 'DELETE';
}
