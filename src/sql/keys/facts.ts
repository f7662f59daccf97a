import { VOLATILE, words } from '../functions';
import {
  type Call,
  callTo,
  type Column,
  type Expression,
  operandsOf,
  originOf,
  partsOf,
  reachable,
} from '../relational';
import type { Finding } from '../types';
import { Closure, type Dependency, type Term } from './dependencies';
import { isComputed, type Terms } from './terms';

/** Over a whole partition, these give each of its rows the same value. */
const SAME_FOR_PARTITION = words('COUNT COUNTIF COUNT_IF FIRST_VALUE LAST_VALUE MAX MIN SUM');

/** What holds for the rows of a relation. A key is a set of terms that determines `row`. */
export class Facts {
  readonly row: Term;
  readonly dependencies: Dependency[] = [];
  readonly columns = new Set<Term>();
  /** Columns that are never NULL. */
  readonly notNull = new Set<Term>();
  /** Columns that are NULL only where an outer join found no partner, and the row term of that partner. */
  readonly witnesses = new Map<Term, Term>();
  /** For columns such as `ROW_NUMBER() … = 1 AS is_latest`, what holds among the rows where they are true. */
  readonly whenTrue = new Map<Term, readonly Dependency[]>();
  /** The clause that last gave the rows a key. */
  reason = '';
  /** The clause to blame if no key reaches the output. */
  loss: Finding | undefined;
  /** The select list that is to blame when no clause is. */
  omission: Finding | undefined;
  /** Under ROLLUP an expression is NULL in subtotals, whatever its operands are. */
  trustsOperands = true;
  private readonly described = new Set<Expression>();

  constructor(
    readonly terms: Terms,
    /** False if the query uses COLLATE, under which different values compare equal. */
    readonly trustsEquality: boolean,
  ) {
    this.row = terms.fresh();
  }

  /** Facts for another relation of the same query. */
  blank(): Facts {
    return new Facts(this.terms, this.trustsEquality);
  }

  add(from: readonly Term[], to: readonly Term[]): void {
    this.dependencies.push({ from, to });
  }

  /** Registers columns of the relation, and returns their terms. */
  own(columns: readonly Column[]): Term[] {
    const owned = columns.map((column) => this.terms.ofColumn(column));
    for (const term of owned) this.columns.add(term);
    this.add([this.row], owned);
    return owned;
  }

  closure(): Closure {
    return new Closure(this.dependencies);
  }

  /** Takes over an input's facts. With `guard`, they hold only among rows that agree on it. */
  inherit(input: Facts, guard: readonly Term[] = []): void {
    const guarded = ({ from, to }: Dependency): Dependency => ({ from: [...from, ...guard], to });
    for (const dependency of input.dependencies) this.dependencies.push(guarded(dependency));
    for (const [flag, dependencies] of input.whenTrue) this.whenTrue.set(flag, dependencies.map(guarded));
    for (const column of input.columns) this.columns.add(column);
    for (const [column, row] of input.witnesses) this.witnesses.set(column, row);
    this.add([this.row], [input.row]);
  }

  /** The term of an expression, after noting what determines it. */
  value(expression: Expression): Term {
    // An alias of a volatile expression may be evaluated again at each use.
    if (isVolatile(expression)) return this.terms.fresh();
    for (const part of partsOf(expression)) {
      if (!this.described.has(part)) this.describe(part);
      this.described.add(part);
    }
    return this.terms.of(expression);
  }

  private describe(expression: Expression): void {
    const term = this.terms.of(expression);
    const termsOf = (values: readonly Expression[]): Term[] => values.map((value) => this.terms.of(value));
    const numbering = callTo(expression, 'ROW_NUMBER')?.window;
    if (numbering) this.add([...termsOf(numbering.partitionBy), term], [this.row]);
    if (!this.trustsOperands) return;
    const window = expression.kind === 'call' && SAME_FOR_PARTITION.has(expression.name) && expression.window;
    if (window && window.whole) this.add(termsOf(window.partitionBy), [term]);
    if (expression.kind === 'outer') this.add([], [term]);
    if (isComputed(expression)) this.add(termsOf(operandsOf(expression)), [term]);
  }

  /** Keeps only the rows for which every condition is true. */
  filter(conditions: readonly Expression[]): void {
    for (const condition of conditions) {
      this.dependencies.push(...this.impliedBy(condition));
      if (condition.kind !== 'call') continue;
      const [subject] = condition.args;
      if (!subject) continue;
      for (const column of nullRejected(condition)) this.notNull.add(this.terms.of(column));
      const equal = this.trustsEquality ? equalityIn(condition) : undefined;
      if (equal) this.equate(this.value(equal[0]), this.value(equal[1]));
      if (condition.name === 'IsNull') {
        const missingPartner = this.witnesses.get(this.terms.of(subject));
        this.add([], [this.value(subject), ...(missingPartner === undefined ? [] : [missingPartner])]);
      }
    }
  }

  /** What holds among the rows for which a test of a row number, or a column that stores one, is true. */
  impliedBy(condition: Expression): readonly Dependency[] {
    const test = plainTest(condition);
    if (test.kind === 'column') return this.whenTrue.get(this.terms.of(test)) ?? [];
    const first = test.kind === 'call' ? firstRowNumberIn(test) : undefined;
    return first ? [{ from: [], to: [this.value(first)] }] : [];
  }

  equate(a: Term, b: Term): void {
    this.add([a], [b]);
    this.add([b], [a]);
  }

  isNotNull(expression: Expression): boolean {
    if (!this.trustsOperands) return false;
    if (expression.kind === 'column') return this.notNull.has(this.terms.of(expression));
    if (expression.kind === 'literal') return expression.type !== 'null' && expression.type !== 'other';
    const fallbacks = callTo(expression, 'COALESCE', 'IFNULL', 'NVL')?.args ?? [];
    return fallbacks.some((fallback) => fallback.kind !== 'call' && this.isNotNull(fallback));
  }
}

/** A row number is unique in its partition, however the rows were ordered. */
function isVolatile(expression: Expression): boolean {
  const parts = reachable(
    [expression],
    (part) => callTo(part, 'ROW_NUMBER')?.window?.partitionBy ?? operandsOf(part),
  );
  return parts.some((part) => part.kind === 'call' && VOLATILE.has(part.name));
}

/** The `x` of `x = TRUE`, `x IS TRUE`, `COALESCE(x, FALSE)` or `IFF(x, TRUE, FALSE)`. */
function plainTest(condition: Expression): Expression {
  if (condition.kind !== 'call') return condition;
  const [subject, ...rest] = condition.args;
  const constants = rest.map((value) =>
    value.kind === 'literal' && value.type === 'boolean' ? value.text : '?',
  );
  const wraps = /^(Eq true|IsTrue |(COALESCE|IFNULL) false|IFF? true,false)$/.test(
    `${condition.name} ${constants.join()}`,
  );
  return subject && wraps ? plainTest(subject) : condition;
}

/** The two sides of a condition that makes them equal. */
export function equalityIn(condition: Expression): [Expression, Expression] | undefined {
  const test = callTo(condition, 'Eq', 'IsNotDistinctFrom', 'EQUAL_NULL', 'In');
  const [left, right, third] = test?.args ?? [];
  if (!left || !right || third || (test?.name === 'In' && test.detail !== 'List')) return undefined;
  return [left, right];
}

export function nullRejected(condition: Expression): Expression[] {
  const strict = callTo(condition, 'Eq', 'NotEq', 'Lt', 'LtEq', 'Gt', 'GtEq', 'IsNotNull');
  return (strict?.args ?? []).filter((operand) => operand.kind === 'column');
}

/** The row number that a condition such as `rn <= 1` pins to 1. */
function firstRowNumberIn({ name, args }: Call): Expression | undefined {
  const [number, bound] = name.startsWith('Gt') ? args.toReversed() : [args[0], args.at(-1)];
  const limit = { Eq: '1', LtEq: '1', GtEq: '1', Between: '1', Lt: '2', Gt: '2' }[name];
  const isPinned = bound?.kind === 'literal' && bound.type === 'number' && bound.text === limit;
  return isPinned && number && callTo(originOf(number), 'ROW_NUMBER') ? number : undefined;
}
