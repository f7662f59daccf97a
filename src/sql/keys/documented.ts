import { callTo, type Column, type Expression, reference, type Relation, type Select } from '../relational';
import type { Terms } from './terms';

export interface DocumentedKey {
  readonly columns: readonly Column[];
  readonly reason: string;
}

/** The keys that Snowflake's three rules name for the outermost SELECT. The caller still proves each. */
export function documentedKeys(query: Relation, outputs: readonly Column[], terms: Terms): DocumentedKey[] {
  if (query.kind === 'subset') return documentedKeys(query.input, outputs, terms);
  if (query.kind !== 'select') return [];
  const byValue = new Map(
    outputs
      .filter((column) => !column.renamedByStar)
      .reverse()
      .map((column) => [terms.spelling(column.definition), column]),
  );
  return candidatesOf(query).flatMap(({ values, reason }) => {
    const columns = values.flatMap((value) => byValue.get(terms.spelling(value)) ?? []);
    if (values.length === 0 || columns.length < values.length) return [];
    return [{ columns: outputs.filter((column) => columns.includes(column)), reason }];
  });
}

function candidatesOf({
  from,
  grouping,
  qualify,
  columns: selected,
}: Select): { values: readonly Expression[]; reason: string }[] {
  // The documentation shows the window written out in QUALIFY and alone there, never an alias of it.
  const usesAlias = (test: Expression): boolean =>
    selected.some(({ definition }) => callTo(test, 'Eq')?.args.includes(definition));
  const candidates = qualify
    .filter((test) => qualify.length === 1 && !usesAlias(test))
    .flatMap(firstRowPartition)
    .map((values) => ({ values, reason: 'the PARTITION BY columns of QUALIFY ROW_NUMBER() = 1' }));
  if (grouping?.construct === 'GROUP BY')
    candidates.push({ values: grouping.by, reason: 'the GROUP BY columns' });
  const table = from?.kind === 'subset' ? from.input : from;
  if (table?.kind !== 'table' || grouping) return candidates;
  for (const { columns, kind } of table.keys.filter((key) => key.documented)) {
    candidates.push({
      values: columns.map(reference),
      reason: `the ${kind} key of ${table.label}, passed through`,
    });
  }
  return candidates;
}

function firstRowPartition(condition: Expression): (readonly Expression[])[] {
  const sides = callTo(condition, 'Eq')?.args ?? [];
  if (!sides.some((side) => side.kind === 'literal' && side.type === 'number' && side.text === '1'))
    return [];
  return sides
    .map((side) => callTo(side, 'ROW_NUMBER')?.window?.partitionBy)
    .filter((by) => by !== undefined);
}
