import { finding } from '../finding';
import { isAggregate } from '../functions';
import {
  callTo,
  columnsIn,
  type Expression,
  type Grouping,
  operandsOf,
  partsOf,
  reachable,
  type Select,
} from '../relational';
import type { Finding } from '../types';
import type { Facts } from './facts';
import { pickedField } from './picked-row';

/**
 * Adds a SELECT's clauses to the facts of its FROM. Each clause keeps a subset of the rows, counting
 * a group as any one of its rows, so all that held before still holds.
 */
export function selectFacts(select: Select, input: Facts): Facts {
  input.filter(select.where);
  const facts = select.grouping ? grouped(select, select.grouping, input) : input;
  facts.filter(select.having);
  qualify(select, facts);

  const outputs = facts.own(select.columns);
  for (const column of select.columns) {
    const term = facts.terms.ofColumn(column);
    facts.equate(term, facts.value(column.definition));
    facts.noteFlag(column);
    if (facts.isNotNull(column.definition)) facts.notNull.add(term);
  }
  if (select.distinct && !select.discover) {
    if (!facts.closure().determines(outputs, facts.row)) facts.reason = 'SELECT DISTINCT';
    facts.add(outputs, [facts.row]);
    facts.loss = undefined;
  }
  return facts;
}

function grouped(select: Select, grouping: Grouping, input: Facts): Facts {
  const { construct, by, position } = grouping;
  if (construct !== 'GROUP BY' && construct !== 'implicit')
    return subtotalled(select, grouping, input.blank());
  const { terms } = input;
  const groups = new Map(by.map((value) => [terms.spelling(value), input.value(value)]));
  const loose = [];
  const isSettled = (part: Expression): boolean => isAggregate(part) || groups.has(terms.spelling(part));
  const values = select.columns.map((column) => column.definition);
  for (const part of reachable(values, (value) => (isSettled(value) ? [] : operandsOf(value)))) {
    const group = groups.get(terms.spelling(pickedField(part) ?? part));
    if (group !== undefined) input.equate(group, input.value(part));
    // A column outside both the groups and the aggregates is an error, or else GROUP BY ALL groups by it.
    else if (part.kind === 'column' && grouping.inferred) loose.push(terms.of(part));
  }
  input.add([...groups.values(), ...loose], [input.row]);
  input.reason = by.length > 0 ? 'the GROUP BY columns' : 'an aggregate over all rows';
  input.loss = finding('GROUP BY', 'An expression of GROUP BY is not among the output columns', position);
  return input;
}

/** Only GROUPING() tells the NULL of a subtotal from that of a group. */
function subtotalled(select: Select, { construct, by, position }: Grouping, facts: Facts): Facts {
  facts.trustsOperands = false;
  facts.reason = `the columns of ${construct} with their GROUPING()`;
  facts.loss = finding(
    construct,
    `${construct} adds subtotal rows, whose NULLs can repeat a group`,
    position,
  );
  // A column that is listed twice can give a set of groups twice, and so can any GROUPING SETS.
  const read = by.map((value) => columnsIn(value));
  const areApart = read.every((own) => own.length > 0) && new Set(read.flat()).size === read.flat().length;
  if (construct === 'GROUPING SETS' || !areApart) return facts;

  const isSubtotal = new Map(by.map((value) => [facts.value(value), facts.terms.fresh()]));
  for (const part of partsOf(...select.columns.map((column) => column.definition), ...select.having)) {
    const args = callTo(part, 'GROUPING', 'GROUPING_ID')?.args ?? [];
    const shown = args.flatMap((arg) => isSubtotal.get(facts.value(arg)) ?? []);
    if (shown.length > 0) facts.add([facts.value(part)], shown);
  }
  facts.add([...isSubtotal].flat(), [facts.row]);
  return facts;
}

function qualify(select: Select, facts: Facts): void {
  facts.filter(select.qualify);
  const windowed = partsOf(...select.qualify).flatMap((part) =>
    part.kind === 'call' && part.window ? [part] : [],
  );
  if (windowed.length === 0) return;
  const constants = facts.closure().of([]);
  const pinned = windowed.find((part) => callTo(part, 'ROW_NUMBER') && constants.has(facts.terms.of(part)));
  const { name, position } = pinned ?? windowed[0] ?? {};
  const lost = (problem: string): Finding => finding('QUALIFY', problem, position);
  if (pinned) {
    facts.reason = 'the PARTITION BY columns of QUALIFY ROW_NUMBER()';
    facts.loss = lost('An expression of PARTITION BY is not among the output columns');
  } else if (facts.loss) {
    facts.loss = lost(
      `QUALIFY on ${name} can keep several rows of a partition; only ROW_NUMBER() = 1 keeps one`,
    );
  }
}
