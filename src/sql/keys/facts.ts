import { VOLATILE } from '../functions';
import {
  type Call,
  callTo,
  type Column,
  type Expression,
  operandsOf,
  originOf,
  partsOf,
} from '../relational';
import type { Finding } from '../types';
import { Closure, type Dependency, type Term } from './dependencies';
import { isComputed, type Terms } from './terms';

/** What holds for the rows of a relation. A key is a set of terms that determines `row`. */
export class Facts {
  readonly row: Term;
  readonly dependencies: Dependency[] = [];
  readonly columns = new Set<Term>();
  /** Columns that are never NULL. */
  readonly notNull = new Set<Term>();
  /** Columns that are NULL only where an outer join found no partner, and the row term of that partner. */
  readonly witnesses = new Map<Term, Term>();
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
    for (const { from, to } of input.dependencies) this.add([...from, ...guard], to);
    for (const column of input.columns) this.columns.add(column);
    for (const [column, row] of input.witnesses) this.witnesses.set(column, row);
    this.add([this.row], [input.row]);
  }

  /** The term of an expression, after noting what determines it. */
  value(expression: Expression): Term {
    const parts = partsOf(expression);
    // An alias of a volatile expression may be evaluated again at each use.
    if (parts.some((part) => part.kind === 'call' && VOLATILE.has(part.name))) return this.terms.fresh();
    for (const part of parts) {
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
    if (expression.kind === 'outer') this.add([], [term]);
    if (isComputed(expression)) this.add(termsOf(operandsOf(expression)), [term]);
  }

  /** Keeps only the rows for which every condition is true. */
  filter(conditions: readonly Expression[]): void {
    for (const condition of conditions) {
      if (condition.kind !== 'call') continue;
      const [subject] = condition.args;
      if (!subject) continue;
      for (const column of nullRejected(condition)) this.notNull.add(this.terms.of(column));
      const equal = this.trustsEquality ? equalityIn(condition) : undefined;
      if (equal) this.equate(this.value(equal[0]), this.value(equal[1]));
      const first = firstRowNumberIn(condition);
      if (first) this.add([], [this.value(first)]);
      if (condition.name === 'IsNull') {
        const missingPartner = this.witnesses.get(this.terms.of(subject));
        this.add([], [this.value(subject), ...(missingPartner === undefined ? [] : [missingPartner])]);
      }
    }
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
  const limit = { LtEq: '1', GtEq: '1', Between: '1', Lt: '2', Gt: '2' }[name];
  const isPinned = bound?.kind === 'literal' && bound.type === 'number' && bound.text === limit;
  return isPinned && number && callTo(originOf(number), 'ROW_NUMBER') ? number : undefined;
}
