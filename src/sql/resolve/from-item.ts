import type { Relation } from '../relational';
import { givenPath, identifier, mayBeArrayPath, type Name, objectName, stringIn } from '../syntax/names';
import { list, type Node, node, positionOf, understood, unsupported, variant } from '../syntax/tree';
import type { Position } from '../types';
import type { Context } from './context';
import { derived, opaque } from './derived';
import { resolveExpression } from './expression';
import { lookUp, type Names } from './lookup';
import { pivoted, unpivoted } from './pivot';
import { type Scope, type Source, sourceNamed } from './scope';
import { tableFunction, unnest } from './table-function';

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
      const source = resolveFromItem(struct.table, names);
      const { relation, path } = source;
      const reshape = tag === 'Pivot' ? pivoted : unpivoted;
      const known =
        tag === 'MatchRecognize' || relation.discover ? undefined : reshape(struct, source, context);
      if (known) return aliased(derived(known, context), path);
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
  const { columns, discover, unlisted } = input;
  return {
    kind: 'subset',
    construct: 'SAMPLE',
    input,
    atMostOne: false,
    columns,
    discover,
    unlisted,
    position: positionOf(sample),
  };
}
