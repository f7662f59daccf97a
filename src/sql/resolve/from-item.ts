import {
  callTo,
  type Column,
  type Derived,
  type Expression,
  NULL,
  type Opaque,
  type OpaqueConstruct,
  originOf,
  reference,
  type Relation,
} from '../relational';
import {
  givenPath,
  identifier,
  mayBeArrayPath,
  type Name,
  nameFrom,
  objectName,
  stringIn,
} from '../syntax/names';
import { list, type Node, node, positionOf, understood, unsupported, variant } from '../syntax/tree';
import type { Position } from '../types';
import type { Context } from './context';
import { resolveExpression } from './expression';
import { argumentParts, functionName } from './function';
import { lookUp, type Names } from './lookup';
import { badName, columnOf, discoverInto, type Scope, type Source, sourceNamed } from './scope';

const FLATTEN_PARAMETERS = ['INPUT', 'PATH', 'OUTER', 'RECURSIVE', 'MODE'];
const ARRAY_FUNCTIONS = ['Array', 'ARRAY_AGG', 'ARRAY_CONSTRUCT', 'SPLIT', 'STRTOK_TO_ARRAY', 'TO_ARRAY'];

/** Resolves one table, subquery or table function. `names` holds the items to its left. */
export function resolveFromItem(syntax: unknown, names: Names): Source {
  const { context } = names;
  const [tag, content] = variant(syntax);
  const struct = node(content);
  const position = positionOf(syntax);
  const aliased = (relation: Relation, path: readonly Name[] = []): Source =>
    withAlias(sampled(relation, struct), path, struct.alias, context);

  switch (tag) {
    case 'Table': {
      understood(struct, ['name', 'alias', 'args', 'version', 'sample']);
      if (struct.args) return aliased(tableFunction(struct.name, node(struct.args).args, names));
      const path = objectName(context.dialect, struct.name);
      if (mayBeArrayPath(context.dialect, path) && isInView(path.slice(0, 1), names.scope)) {
        const alias = struct.alias ? identifier(context.dialect, node(struct.alias).name) : path.at(-1);
        return unnest(lookUp(path, names, position), alias, undefined, context, position);
      }
      const table = namedRelation(path, context, position);
      return aliased(node(struct.version).Changes ? opaque('CHANGES', [table], position) : table, path);
    }
    case 'Derived': {
      understood(struct, ['lateral', 'subquery', 'alias', 'sample']);
      const lateral = Boolean(struct.lateral);
      const query = context.resolveQuery(
        struct.subquery,
        lateral ? { ...context, outer: names.scope } : context,
      );
      return aliased({ ...derived(query, context), lateral, position });
    }
    case 'UNNEST': {
      understood(struct, ['alias', 'array_exprs', 'with_offset', 'with_offset_alias']);
      const [array, extra] = list(struct.array_exprs);
      if (extra || list(node(struct.alias).columns).length > 0)
        throw unsupported('this form of UNNEST', syntax);
      const alias = struct.alias ? identifier(context.dialect, node(struct.alias).name) : undefined;
      const offset = struct.with_offset
        ? identifier(context.dialect, struct.with_offset_alias ?? { value: 'offset' })
        : undefined;
      return unnest(resolveExpression(array, names), alias, offset, context, position);
    }
    case 'Function':
      understood(struct, ['lateral', 'name', 'args', 'alias']);
      return aliased(tableFunction(struct.name, struct.args, names));
    case 'TableFunction': {
      const path = givenPath(context.dialect, stringIn(struct.expr) ?? '');
      if (path.length > 0) return aliased(namedRelation(path, context, position), path);
      const { name, args } = node(node(struct.expr).Function);
      if (!name) throw unsupported('a computed name', syntax);
      return aliased(tableFunction(name, node(node(args).List).args, names));
    }
    case 'Pivot':
    case 'Unpivot':
    case 'MatchRecognize': {
      const { relation, path } = resolveFromItem(struct.table, names);
      const pivot = variant(struct.value_source)[0] === 'List' ? 'PIVOT' : 'dynamic PIVOT';
      const construct = ({ Pivot: pivot, Unpivot: 'UNPIVOT', MatchRecognize: 'MATCH_RECOGNIZE' } as const)[
        tag
      ];
      return aliased(opaque(construct, [relation], position), path);
    }
    default:
      throw unsupported(tag, syntax);
  }
}

function isInView(qualifier: readonly Name[], scope: Scope | undefined): boolean {
  return (
    scope !== undefined && (sourceNamed(scope, qualifier) !== undefined || isInView(qualifier, scope.outer))
  );
}

function namedRelation(path: readonly Name[], context: Context, position: Position | undefined): Relation {
  const cte = path.length === 1 ? context.ctes.get(path[0]?.key ?? '') : undefined;
  return cte ? derived(cte(), context) : context.catalog.table(path, position);
}

/** One use of a query, with columns of its own. `renamed` gives the first of them other names. */
export function derived(
  query: Relation,
  { budget }: Pick<Context, 'budget'>,
  renamed: readonly Name[] = [],
): Derived {
  if (renamed.length > 0 && (query.discover || renamed.length > query.columns.length)) {
    throw badName('The column list does not fit the columns that are known', query.position);
  }
  const columns = query.columns.map((column, i) =>
    budget.column(renamed[i] ?? column.name, reference(column)),
  );
  const discover = discoverInto(columns, (name) => {
    const column = columnOf(query, name);
    return column && reference(column);
  });
  return { kind: 'derived', query, columns, discover: query.discover && discover, lateral: false };
}

export function columnList(alias: unknown, { dialect }: Context): Name[] {
  const { columns } = understood(alias, ['explicit', 'name', 'columns']);
  return list(columns).map((column) => identifier(dialect, node(column).name));
}

function withAlias(relation: Relation, path: readonly Name[], alias: unknown, context: Context): Source {
  if (!alias) return { path, relation };
  const renamed = columnList(alias, context);
  return {
    path: [identifier(context.dialect, node(alias).name)],
    relation: renamed.length > 0 ? derived(relation, context, renamed) : relation,
  };
}

function sampled(input: Relation, { sample }: Node): Relation {
  if (!sample) return input;
  const { columns, discover } = input;
  return {
    kind: 'subset',
    construct: 'SAMPLE',
    input,
    atMostOne: false,
    columns,
    discover,
    position: positionOf(sample),
  };
}

/** Rows of unknown shape, any column of which may come from any column of the inputs. */
export function opaque(
  construct: OpaqueConstruct,
  inputs: readonly Relation[],
  position: Position | undefined,
  args: readonly Expression[] = [],
): Opaque {
  const columns: Column[] = [];
  const read = [...args, ...inputs.flatMap((input) => input.columns.map(reference))];
  const discover = discoverInto(columns, () => ({ kind: 'opaque', inputs: read, hidden: true }));
  return { kind: 'opaque', construct, inputs, columns, discover, position };
}

function unnest(
  array: Expression,
  alias: Name | undefined,
  offsetName: Name | undefined,
  { budget, catalog, dialect }: Context,
  position: Position | undefined,
): Source {
  const value = budget.column(alias, { kind: 'either', options: [array] });
  const field = (name: Name): Expression => ({ kind: 'field', base: reference(value), name: name.key });
  const fieldNames = catalog.fieldsOf(array)?.map((text) => nameFrom(dialect, text));
  const fields = fieldNames?.length ? fieldNames.map((name) => budget.column(name, field(name))) : [value];
  const offset = offsetName ? [budget.column(offsetName, { kind: 'opaque', inputs: [], hidden: false })] : [];
  const columns = [...new Set([value, ...fields, ...offset])];
  const discover = fieldNames ? undefined : discoverInto(columns, field);
  const keys = offsetName ? [offset] : [];
  return {
    path: alias ? [alias] : [],
    relation: { kind: 'elements', construct: 'UNNEST', inputs: [array], keys, columns, discover, position },
    columns: [...fields, ...offset],
    value,
  };
}

function tableFunction(name: unknown, args: unknown, names: Names): Relation {
  const position = positionOf(name);
  if (names.context.dialect !== 'snowflake' || functionName(name, names) !== 'FLATTEN') {
    return opaque('table function', [], position, argumentValues(args, names));
  }
  const values = argumentValues(args, names);
  const given = new Map(
    list(args).map((arg, i) => [argumentParts(arg).name ?? FLATTEN_PARAMETERS[i], values[i]]),
  );
  const column = (text: string): Column =>
    names.context.budget.column(nameFrom('snowflake', text), {
      kind: 'opaque',
      inputs: values,
      hidden: false,
    });
  const [key, path, index] = [column('KEY'), column('PATH'), column('INDEX')];
  const setting = (parameter: string, otherwise: string): string | undefined => {
    const value = given.get(parameter);
    if (!value) return otherwise;
    return value.kind === 'literal' ? value.text.toUpperCase() : undefined;
  };
  // INDEX is NULL for the members of an object, and KEY for the elements of an array.
  const isArray =
    setting('MODE', 'BOTH') === 'ARRAY' || (setting('PATH', '') === '' && isArrayValue(given.get('INPUT')));
  const topLevelKey = isArray ? [index] : setting('MODE', 'BOTH') === 'OBJECT' ? [key] : [key, index];
  const keys = setting('RECURSIVE', 'FALSE') === 'FALSE' ? [topLevelKey, [path]] : [[path]];
  const columns = [column('SEQ'), key, path, index, column('VALUE'), column('THIS')];
  return { kind: 'elements', construct: 'FLATTEN', inputs: values, keys, columns, position };
}

function argumentValues(args: unknown, names: Names): Expression[] {
  return list(args).map((arg) => resolveExpression(node(argumentParts(arg).value).Expr ?? arg, names));
}

function isArrayValue(value: Expression | undefined): boolean {
  const origin = originOf(value ?? NULL);
  return (
    callTo(origin, ...ARRAY_FUNCTIONS) !== undefined || /"Array"/.test(callTo(origin, 'Cast')?.detail ?? '')
  );
}
