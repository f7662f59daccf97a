import { type Column, type Expression, madeFrom, reference } from '../relational';
import { identifier, type Name, nameFrom, objectName } from '../syntax/names';
import { list, type Node, node, positionOf, understood, variant } from '../syntax/tree';
import type { Context } from './context';
import { resolveExpression } from './expression';
import { fieldPath, lookUp, type Names } from './lookup';
import { badName, columnSpelled, openSources, type Source, sourceNamed, undeclaredColumn } from './scope';

export interface Star {
  readonly columns: Column[];
  /** Present when `*` has more columns than are known. */
  readonly rest?: {
    readonly define: (name: Name) => Expression | undefined;
    /** The names that other clauses have shown to be among them. */
    readonly seen: () => Name[];
    /** What they can be made from. */
    readonly source: Expression;
  };
}

/** Expands `*`, `t.*` or `struct.*`, with its ILIKE, EXCLUDE, EXCEPT, REPLACE and RENAME. */
export function expandStar(qualifier: unknown, syntax: unknown, names: Names): Star {
  const { dialect, budget } = names.context;
  const options = understood(syntax, ['opt_ilike', 'opt_exclude', 'opt_except', 'opt_replace', 'opt_rename']);
  const { columns: known, rest } = qualifier
    ? qualifiedStar(qualifier, names)
    : starOver(openSources(names.scope), names.scope.columns);
  const position = positionOf(syntax);
  const columns = [...known];
  const target = (name: Name): Column[] => {
    const matches = columns.filter((column) => column.name?.key === name.key);
    if (matches.length > 0) return matches;
    const definition = rest?.define(name);
    const column = definition ? budget.column(name, definition) : columnSpelled(columns, name);
    if (!column) throw badName(`* has no column ${name.text}`, position);
    if (definition) columns.push(column);
    return [column];
  };
  const changes = <T>(items: readonly unknown[], key: string, read: (item: Node) => T): Map<Column, T> =>
    new Map(
      items
        .map(node)
        .flatMap((item) =>
          target(identifier(dialect, item[key])).map((column) => [column, read(item)] as const),
        ),
    );

  const excluded = new Set(excludedNames(options, names).flatMap(target));
  const replaced = changes(list(node(options.opt_replace).items), 'column_name', (item) =>
    resolveExpression(item.expr, names),
  );
  const renamed = changes(oneOrMany(options.opt_rename), 'ident', (item) => identifier(dialect, item.alias));
  const { pattern } = node(options.opt_ilike);
  const fits = (name: Name | undefined): boolean =>
    typeof pattern !== 'string' || isLike(name?.text ?? '', pattern);
  const isNew = (name: Name): boolean =>
    fits(name) && !columns.some((column) => column.name?.key === name.key);
  return {
    columns: columns
      .filter((column) => !excluded.has(column) && fits(column.name))
      .map((column) => ({
        ...budget.column(renamed.get(column) ?? column.name, replaced.get(column) ?? column.definition),
        renamedByStar: renamed.has(column),
      })),
    rest: rest && { ...rest, define: (name) => (isNew(name) ? rest.define(name) : undefined) },
  };
}

function oneOrMany(syntax: unknown): readonly unknown[] {
  const [form, content] = variant(syntax);
  return form === 'Single' ? [content] : list(content);
}

function excludedNames(options: Node, { context }: Names): Name[] {
  const { first_element: first, additional_elements: others } = node(options.opt_except);
  return [
    ...oneOrMany(options.opt_exclude).flatMap((name) => objectName(context.dialect, name).slice(-1)),
    ...(first ? [first, ...list(others)] : []).map((name) => identifier(context.dialect, name)),
  ];
}

/** ILIKE without a regular expression, which a pattern of many `%` would keep busy. */
function isLike(text: string, pattern: string): boolean {
  const letters = [...text.toLowerCase()];
  let ends = [0];
  for (const token of pattern.toLowerCase().match(/\\.|./gsu) ?? []) {
    const first = ends[0] ?? Infinity;
    ends =
      token === '%'
        ? [...letters.keys(), letters.length].filter((end) => end >= first)
        : ends
            .filter(
              (end) => end < letters.length && (token === '_' || token.replace(/^\\/, '') === letters[end]),
            )
            .map((end) => end + 1);
  }
  return ends.includes(letters.length);
}

function starOver(open: readonly Source[], known: readonly Column[]): Star {
  const columns = known.map((column) => ({ name: column.name, definition: reference(column) }));
  if (open.length === 0) return { columns };
  const seen = (): Name[] =>
    open.flatMap(({ relation }) => relation.columns.flatMap((column) => column.name ?? []));
  const source = madeFrom(open.map(({ relation }) => relation.unlisted));
  return { columns, rest: { define: (name) => undeclaredColumn(open, name), seen, source } };
}

function qualifiedStar(qualifier: unknown, names: Names): Star {
  const { context, scope } = names;
  const [form, content] = variant(qualifier);
  const position = positionOf(qualifier);
  const path = form === 'ObjectName' ? objectName(context.dialect, content) : [];
  const source =
    context.dialect === 'bigquery' && path.length > 1 ? undefined : sourceNamed(scope, path, position);
  if (source && !source.value)
    return starOver(source.relation.discover ? [source] : [], source.relation.columns);

  const struct = path.length > 0 ? lookUp(path, names, position) : resolveExpression(content, names);
  return expandStruct(struct, context) ?? unknownFields(struct);
}

/** A column for each field of a struct. Undefined for a value that is known to be none. */
export function expandStruct(struct: Expression, { catalog, dialect, budget }: Context): Star | undefined {
  const names = catalog.fieldsOf(struct)?.map((text) => nameFrom(dialect, text));
  if (!names) return unknownFields(struct);
  const columns = names.map((name) => budget.column(name, fieldPath(struct, [name])));
  return columns.length > 0 ? { columns } : undefined;
}

function unknownFields(struct: Expression): Star {
  return {
    columns: [],
    rest: { define: (name) => fieldPath(struct, [name]), seen: () => [], source: struct },
  };
}
