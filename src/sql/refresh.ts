import { finding } from './finding';
import { CLOCK, isUnknown, SESSION, VOLATILE, words } from './functions';
import { type Call, callTo, columnsIn, type Expression, type Join, type Relation } from './relational';
import type { Finding, Position, RefreshSupport } from './types';
import { type Clause, clausesOf, partsIn, relationsIn } from './walk';

interface Verdict {
  readonly effect: 'unsupported' | 'full' | 'warning';
  readonly finding: Finding;
  /** Snowflake's pages disagree on whether even a full refresh allows it. */
  readonly disputed?: boolean;
}

const APPROXIMATE = words(
  'APPROXIMATE_COUNT_DISTINCT APPROX_COUNT_DISTINCT APPROX_PERCENTILE APPROX_TOP_K HLL',
);
const EXACT_PERCENTILES = words('MEDIAN PERCENTILE_CONT PERCENTILE_DISC');
const RANKS = words('DENSE_RANK PERCENT_RANK RANK');
const CORTEX = /^(SNOWFLAKE\.CORTEX\.|AI_)/;
const GEOSPATIAL = /^(ST_|(TRY_)?TO_GEO(GRAPHY|METRY)$)/;

function full(construct: string, position: Position | undefined, subject = construct): Verdict {
  return { effect: 'full', finding: finding(construct, `${subject} needs a full refresh`, position) };
}

function refused(construct: string, position: Position | undefined): Verdict {
  return {
    effect: 'unsupported',
    finding: finding(construct, `A dynamic table cannot use ${construct}`, position),
  };
}

function warning(construct: string, position: Position | undefined, problem: string): Verdict {
  return { effect: 'warning', finding: finding(construct, problem, position) };
}

/** Applies Snowflake's list of the queries that dynamic tables support. */
export function refreshSupport(query: Relation): RefreshSupport {
  const relations = relationsIn(query);
  const clauses = relations.flatMap(clausesOf);
  const read = new Set(
    clauses.flatMap(partsIn).flatMap((part) => (part.kind === 'column' ? [part.column] : [])),
  );
  const verdicts = [
    ...relations.flatMap((relation) => judgeRelation(relation) ?? []),
    ...clauses.flatMap((clause) =>
      partsIn(clause).flatMap((part) => judgeExpression(part, clause.name) ?? []),
    ),
    ...relations
      .filter(
        (relation) =>
          relation.kind === 'elements' &&
          relation.construct === 'FLATTEN' &&
          relation.columns.some((column) => column.name?.key === 'SEQ' && read.has(column)),
      )
      .map(({ position }) => full('SEQ', position, "FLATTEN's SEQ column")),
  ];
  for (const { construct, position } of verdicts.filter((v) => v.disputed).map((v) => v.finding)) {
    verdicts.push(
      warning(
        construct,
        position,
        `Snowflake's pages disagree on whether a full refresh allows ${construct}`,
      ),
    );
  }
  const findings = (effect: Verdict['effect']): Finding[] => [
    ...new Map(
      verdicts.filter((v) => v.effect === effect).map((v) => [v.finding.message, v.finding]),
    ).values(),
  ];
  const [unsupported, fullOnly] = [findings('unsupported'), findings('full')];
  return {
    mode: unsupported.length > 0 ? 'unsupported' : fullOnly.length > 0 ? 'full' : 'incremental',
    blockers: [...unsupported, ...fullOnly],
    warnings: findings('warning'),
  };
}

function judgeRelation(relation: Relation): Verdict | undefined {
  const { position } = relation;
  switch (relation.kind) {
    case 'subset':
      return relation.construct === 'SAMPLE'
        ? refused('SAMPLE', position)
        : full('LIMIT', position, 'LIMIT, FETCH or TOP');
    case 'set':
      return relation.operator === 'UNION' ? undefined : full(relation.operator, position);
    case 'opaque':
      if (relation.construct === 'CHANGES') return refused('CHANGES', position);
      if (relation.construct === 'table function')
        return full(relation.construct, position, 'A table function');
      return relation.construct === 'PIVOT' ? undefined : full(relation.construct, position);
    case 'elements':
      return ['FLATTEN', 'UNNEST'].includes(relation.construct)
        ? undefined
        : full(relation.construct, position);
    case 'derived':
      return relation.lateral ? full('LATERAL', position, 'A LATERAL subquery') : undefined;
    case 'join':
      return judgeJoin(relation);
    case 'select': {
      if (relation.dynamicPivot) return full('dynamic PIVOT', position, 'A dynamic PIVOT');
      const { grouping } = relation;
      const isPlain = !grouping || grouping.construct === 'GROUP BY' || grouping.construct === 'implicit';
      return isPlain ? undefined : full(grouping.construct, grouping.position);
    }
    default:
      return undefined;
  }
}

function judgeJoin({ type, condition, position }: Join): Verdict | undefined {
  if (type === 'inner') return undefined;
  if (type === 'asof') return full('ASOF JOIN', position);
  const isEquality = (test: Expression): boolean =>
    callTo(test, 'Eq') !== undefined || columnsIn(test).length === 0;
  return condition.every(isEquality)
    ? undefined
    : full('outer join', position, 'An outer join on anything but equality');
}

function judgeExpression(part: Expression, clause: Clause['name']): Verdict | undefined {
  if (part.kind === 'subquery') return full('subquery', part.position, 'A subquery outside FROM');
  if (part.kind !== 'call') return undefined;
  const { name, position } = part;
  if (name === 'Cast') return judgeCast(part);
  if (name === 'CURRENT_USER') return refused(name, position);
  if (VOLATILE.has(name) || SESSION.has(name) || EXACT_PERCENTILES.has(name) || GEOSPATIAL.test(name))
    return full(name, position);
  if (RANKS.has(name) && part.window?.sliding) return full(name, position, `${name} over a sliding frame`);
  if (CLOCK.has(name)) {
    const isFilter = clause === 'WHERE' || clause === 'HAVING' || clause === 'QUALIFY';
    return isFilter
      ? undefined
      : { ...full(name, position, `${name} outside WHERE, HAVING and QUALIFY`), disputed: true };
  }
  if (APPROXIMATE.has(name) || CORTEX.test(name)) {
    return clause === 'SELECT' ? undefined : full(name, position, `${name} outside the select list`);
  }
  if (name === 'ANY_VALUE') return { ...full(name, position), disputed: true };
  if (!isUnknown(part)) return undefined;
  return warning(
    name,
    position,
    `${name} is taken to be immutable; a volatile or external function may be refused`,
  );
}

function judgeCast({ detail, position }: Call): Verdict | undefined {
  if (/"(Object|Map)":\[|"Array":\{/.test(detail)) return refused('a structured type', position);
  return /"geo(graphy|metry)"/i.test(detail)
    ? full('a geospatial type', position, 'A geospatial type')
    : undefined;
}
