import { type Expression, operandsOf, reachable, type Relation } from './relational';

export interface Clause {
  readonly name: 'SELECT' | 'FROM' | 'ON' | 'WHERE' | 'GROUP BY' | 'HAVING' | 'QUALIFY';
  readonly expressions: readonly Expression[];
}

/** The expressions that a relation itself evaluates. */
export function clausesOf(relation: Relation): Clause[] {
  switch (relation.kind) {
    case 'select':
      return [
        { name: 'SELECT', expressions: relation.columns.map((column) => column.definition) },
        { name: 'WHERE', expressions: relation.where },
        { name: 'GROUP BY', expressions: relation.grouping?.by ?? [] },
        { name: 'HAVING', expressions: relation.having },
        { name: 'QUALIFY', expressions: relation.qualify },
      ];
    case 'join':
      return [{ name: 'ON', expressions: relation.condition }];
    case 'elements':
      return [{ name: 'FROM', expressions: relation.inputs }];
    case 'values':
      return [{ name: 'FROM', expressions: relation.rows.flat() }];
    default:
      return [];
  }
}

export function partsIn({ expressions }: Clause): Expression[] {
  return reachable(expressions, operandsOf);
}

function inputsOf(relation: Relation): readonly Relation[] {
  switch (relation.kind) {
    case 'select':
      return relation.from ? [relation.from] : [];
    case 'join':
    case 'set':
      return [relation.left, relation.right];
    case 'derived':
      return [relation.query];
    case 'subset':
      return [relation.input];
    case 'opaque':
      return relation.inputs;
    default:
      return [];
  }
}

/** Every relation that a query reads, each once, subqueries in expressions included. */
export function relationsIn(query: Relation): Relation[] {
  return reachable([query], (relation) => [
    ...inputsOf(relation),
    ...clausesOf(relation)
      .flatMap(partsIn)
      .flatMap((part) => (part.kind === 'subquery' ? [part.query] : [])),
  ]);
}
