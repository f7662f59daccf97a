import { type Column, type Expression, operandsOf, originOf, reachable, type Relation } from './relational';
import { resolvedName } from './syntax/names';
import type { Dialect, OutputColumn, SourceColumn } from './types';

export function outputColumns(dialect: Dialect, query: Relation): OutputColumn[] | null {
  if (query.discover) return null;
  return query.columns.map((column) => ({
    name: column.name?.text,
    resolvedName: column.name && resolvedName(dialect, column.name),
    sources: sourcesOf(column),
  }));
}

function sourcesOf({ definition }: Column): SourceColumn[] {
  const origin = originOf(definition);
  const sources = new Map<string, SourceColumn>();
  for (const part of reachable([definition], inputsOf)) {
    if (part.kind !== 'stored') continue;
    const { table, column } = part;
    sources.set(JSON.stringify([table.path, column]), { table, column, unchanged: part === origin });
  }
  return [...sources.values()];
}

function inputsOf(expression: Expression): readonly Expression[] {
  if (expression.kind === 'column') return [expression.column.definition];
  if (expression.kind === 'outer') return [expression.value];
  if (expression.kind === 'subquery') return expression.query.columns.map((column) => column.definition);
  return operandsOf(expression);
}
