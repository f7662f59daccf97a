import type { Column, Expression, Literal, Relation } from '../relational';
import { remember } from '../../rules/remember';

/** Values that differ here differ in the warehouse: no two spellings of one number, no trailing spaces. */
function canonical({ type, text }: Literal): string | undefined {
  if (type === 'number') return `number ${Number(text)}`;
  return type === 'string' || type === 'boolean' ? `${type} ${text.trim().toLowerCase()}` : undefined;
}

/** Whether no value occurs in two of the sets, and all have one type, so that no coercion makes two equal. */
export function areDisjoint(sets: readonly (ReadonlySet<string> | undefined)[]): boolean {
  if (sets.includes(undefined)) return false;
  const values = sets.flatMap((set) => [...(set ?? [])]);
  return (
    new Set(values).size === values.length && new Set(values.map((value) => value.split(' ')[0])).size === 1
  );
}

export function literalSet(value: Expression | undefined): ReadonlySet<string> | undefined {
  const text = value?.kind === 'literal' ? canonical(value) : undefined;
  return text === undefined ? undefined : new Set([text]);
}

/** Finds the few literals that a column can hold, such as the label of a branch of UNION ALL. */
export class Labels {
  private readonly known = new Map<Column, { readonly values?: ReadonlySet<string> }>();

  of(relation: Relation, column: Column | undefined): ReadonlySet<string> | undefined {
    return column && remember(this.known, column, () => ({ values: this.find(relation, column) })).values;
  }

  private find(relation: Relation, column: Column): ReadonlySet<string> | undefined {
    const { definition } = column;
    const inner = definition.kind === 'column' ? definition.column : undefined;
    switch (relation.kind) {
      case 'subset':
        return this.find(relation.input, column);
      case 'derived':
        return this.of(relation.query, inner);
      case 'select': {
        // Subtotals and outer joins put NULL in place of a label.
        if (!['GROUP BY', 'implicit', undefined].includes(relation.grouping?.construct)) return undefined;
        const isPassedOn =
          inner && relation.from?.kind === 'derived' && relation.from.columns.includes(inner);
        return isPassedOn ? this.of(relation.from, inner) : literalSet(definition);
      }
      case 'set': {
        const [a, b] = relation.pairs[relation.columns.indexOf(column)] ?? [];
        const [left, right] = [this.of(relation.left, a), this.of(relation.right, b)];
        return left && right && new Set([...left, ...right]);
      }
      default:
        return undefined;
    }
  }
}
