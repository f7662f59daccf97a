import { type Call, call, callTo, type Expression, NULL, originOf } from '../relational';
import { areDistinct, canonical } from './literals';

/** The value of a test that holds, as `canonical` writes it. */
export const TRUE = 'boolean true';

/** An expression, and a literal's value as `canonical` writes it. */
interface Valued {
  readonly subject: Expression;
  readonly value: string;
}

/** The two sides of a condition that makes them equal. */
export function equalityIn(condition: Expression): [Expression, Expression] | undefined {
  const test = callTo(condition, 'Eq', 'IsNotDistinctFrom', 'EQUAL_NULL', 'In');
  const [left, right, third] = test?.args ?? [];
  if (!left || !right || third) return undefined;
  // `IN ((SELECT …))` parses as a list of one, and can still mean many rows.
  if (test?.name === 'In' && (test.detail !== 'List' || right.kind === 'subquery')) return undefined;
  return [left, right];
}

/** The columns that are not NULL where the condition is true. */
export function nullRejected(condition: Expression): Expression[] {
  const strict = callTo(condition, 'Eq', 'NotEq', 'Lt', 'LtEq', 'Gt', 'GtEq', 'IsNotNull');
  return (strict?.args ?? []).filter((operand) => operand.kind === 'column');
}

/** The row number, rank or size of a partition that a condition such as `rn <= 1` pins to 1. */
export function pinnedToOne({ name, args }: Call): Expression | undefined {
  const [number, bound] = name.startsWith('Gt') ? args.toReversed() : [args[0], args.at(-1)];
  const limit = { Eq: '1', LtEq: '1', GtEq: '1', Between: '1', Lt: '2', Gt: '2' }[name];
  if (!number || bound?.kind !== 'literal' || bound.type !== 'number' || bound.text !== limit)
    return undefined;
  const startsAtOne =
    callTo(originOf(number), 'ROW_NUMBER', 'RANK', 'DENSE_RANK') ?? countedPartition(number);
  return startsAtOne && number;
}

/** The `x` of `COUNT(*) OVER (PARTITION BY x)`. */
export function countedPartition(value: Expression): readonly Expression[] | undefined {
  const count = callTo(value, 'COUNT');
  const countsRows = count?.window?.whole && count.args.length === 0 && count.detail === '';
  return countsRows ? count.window?.partitionBy : undefined;
}

/** For `IFF(test, 'Y', 'N')` or the like CASE: the test, and the value that shows it to be true. */
export function markedTest(expression: Expression): Valued | undefined {
  const choice = callTo(expression, 'IF', 'IFF')?.args ?? singleBranch(expression);
  const [subject, then, otherwise = NULL] = choice;
  const value = canonical(then);
  const differs = otherwise === NULL || areDistinct([then, otherwise]);
  return subject && value !== undefined && differs ? { subject, value } : undefined;
}

/** A CASE with one WHEN, as the arguments of IF. */
function singleBranch(expression: Expression): readonly Expression[] {
  const choice = callTo(expression, 'Case');
  if (choice?.detail !== '1') return [];
  const { controls, args } = choice;
  return [...(controls.length === 1 ? controls : [call('Eq', controls)]), ...args];
}

/** What `x = 'Y'`, `x IS TRUE` or `COALESCE(x, FALSE)` says of `x` where it is true. */
export function testedValue({ name, args }: Call): Valued | undefined {
  const [subject, other, third] = args;
  if (!subject || third) return undefined;
  if (name === 'IsTrue') return { subject, value: TRUE };
  const value = canonical(other);
  if (name === 'Eq' && value !== undefined) return { subject, value };
  const fallsToFalse = ['COALESCE', 'IFNULL', 'NVL'].includes(name) && value === 'boolean false';
  return fallsToFalse ? { subject, value: TRUE } : undefined;
}
