import { callTo, type Derived, type Expression, reference, type StructField } from '../relational';

/** The fields of `ARRAY_AGG(row …)[OFFSET(0)]`, BigQuery's way to keep one row of each group. */
export function pickedRow(value: Expression): readonly StructField[] | undefined {
  const subscript = callTo(value, 'Subscript');
  const [array, index] = [subscript?.args[0], subscript?.controls[0]];
  // SAFE_OFFSET, and an aggregate with HAVING MAX, can give NULL in place of a row.
  if (!array || !index || (index.kind !== 'literal' && !callTo(index, 'OFFSET', 'ORDINAL'))) return undefined;
  const rows = callTo(array, 'ARRAY_AGG');
  const row = rows && !rows.window && rows.detail === '' ? rows.args[0] : undefined;
  return row?.kind === 'struct' ? row.fields : undefined;
}

/** For a field of a picked row, the value that was put into it. */
export function pickedField(value: Expression): Expression | undefined {
  if (value.kind !== 'field') return undefined;
  return pickedRow(value.base)?.find(({ name }) => name?.toLowerCase() === value.name)?.value;
}

/** For each picked row that a grouped subquery returns, its fields that hold the GROUP BY columns. */
export function pickedKeys({ query, columns }: Derived): Expression[][] {
  if (query.kind !== 'select' || query.grouping?.construct !== 'GROUP BY') return [];
  const { by } = query.grouping;
  return columns.flatMap((column) => {
    const { definition } = column;
    const fields = definition.kind === 'column' ? pickedRow(definition.column.definition) : undefined;
    const key = by.flatMap((group): Expression[] => {
      const name = fields?.find(({ value }) => isSameColumn(value, group))?.name;
      return name ? [{ kind: 'field', base: reference(column), name: name.toLowerCase() }] : [];
    });
    return key.length === by.length ? [key] : [];
  });
}

function isSameColumn(a: Expression, b: Expression): boolean {
  return a.kind === 'column' && b.kind === 'column' && a.column === b.column;
}
