import { isPure, isUnknown, VOLATILE } from '../functions';
import { type Column, type Expression, operandsOf, reachable, type Relation } from '../relational';
import { clausesOf, partsIn, relationsIn } from '../walk';

/**
 * The columns of enclosing queries that settle a subquery's result: none if it is the same for every row.
 * Undefined if it can differ even where they are equal.
 */
export function inputsOfSubquery(query: Relation): Column[] | undefined {
  const relations = relationsIn(query);
  // The resolver skips what orders a LIMIT and much of what an opaque relation reads.
  if (relations.some(({ kind }) => kind === 'subset' || kind === 'opaque')) return undefined;
  const parts = relations.flatMap(clausesOf).flatMap(partsIn);
  const outer = parts.filter((part) => part.kind === 'outer');
  if (!parts.every(outer.length > 0 ? isRepeatable : isStable)) return undefined;
  // An array is of no use as a key.
  if (outer.length > 0 && relations.some(({ kind }) => kind === 'elements')) return undefined;
  return reachable<Expression>(outer, (part) =>
    part.kind === 'outer' ? [part.value] : operandsOf(part),
  ).flatMap((part) => (part.kind === 'column' ? [part.column] : []));
}

/** Enough for a subquery that runs once. */
function isStable(part: Expression): boolean {
  return part.kind === 'call' ? !VOLATILE.has(part.name) && !isUnknown(part) : part.kind !== 'opaque';
}

/** One that runs for each row must also break no ties, as ANY_VALUE and ROW_NUMBER do. */
function isRepeatable(part: Expression): boolean {
  if (part.kind !== 'call') return isStable(part);
  return isPure(part) || (!part.window && ['MIN', 'MAX'].includes(part.name));
}
