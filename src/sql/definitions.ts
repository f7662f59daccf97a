import type { Column, Expression, StoredKey, Table } from './relational';
import { columnNamed, discoverInto } from './resolve/scope';
import { dotted, givenName, givenPath, type Name, nameFrom, resolvedName } from './syntax/names';
import type { Dialect, Position, TableDefinition, TableReference } from './types';

/** The tables that a caller describes, matched to the names in a query. */
export class Definitions {
  private readonly entries: readonly { id: string; path: readonly Name[]; definition: TableDefinition }[];

  constructor(
    private readonly dialect: Dialect,
    tables: Readonly<Record<string, TableDefinition>>,
  ) {
    this.entries = Object.entries(tables).map(([id, definition]) => ({
      id,
      path: givenPath(dialect, id),
      definition,
    }));
  }

  /** Finds the one definition that shares the most trailing parts with a resolved path. */
  reference(path: readonly string[]): TableReference {
    const id =
      this.match(path, (name) => resolvedName(this.dialect, name)) ?? this.match(path, (name) => name.text);
    return id === undefined ? { path: [...path] } : { path: [...path], definition: id };
  }

  private match(path: readonly string[], spell: (name: Name) => string): string | undefined {
    const ranked = this.entries
      .map((entry) => ({ ...entry, shared: Math.min(entry.path.length, path.length) }))
      .filter(
        (entry) =>
          entry.shared > 0 &&
          entry.path.slice(-entry.shared).every((name, i) => spell(name) === path.at(i - entry.shared)),
      )
      .map(({ id, shared, path: own }) => ({ id, rank: 2 * shared + Number(own.length === shared) }))
      .sort((a, b) => b.rank - a.rank);
    return ranked[0]?.rank === ranked[1]?.rank ? undefined : ranked[0]?.id;
  }

  table(path: readonly Name[], position: Position | undefined): Table {
    const table = this.reference(path.map((name) => resolvedName(this.dialect, name)));
    const definition = this.entries.find((entry) => entry.id === table.definition)?.definition;
    const stored = (name: Name): Expression => ({
      kind: 'stored',
      table,
      column: resolvedName(this.dialect, name),
    });
    const columns = this.columnNames(definition?.columns ?? []).map((name): Column => ({
      name,
      definition: stored(name),
    }));
    const discover = columns.length === 0 ? discoverInto(columns, stored) : undefined;

    const keyColumn = (text: string): Column => {
      const name = givenName(this.dialect, text);
      const exact = columns.find((column) => column.name?.text === text);
      const column = exact ?? columnNamed(columns, name) ?? discover?.(name);
      if (!column)
        throw new Error(
          `The key of table ${table.definition} names ${text}, which is not among its columns.`,
        );
      return column;
    };
    const keys = (definition?.uniqueKeys ?? []).map((key): StoredKey => ({
      kind: 'derived',
      columns: key.columns.map(keyColumn),
      documented: key.documented,
    }));
    const primaryKey = (definition?.primaryKey ?? []).map(keyColumn);
    if (primaryKey.length > 0 && (definition?.rely ?? this.dialect === 'bigquery')) {
      keys.unshift({ kind: 'primary', columns: primaryKey, documented: true });
    }
    const declared = primaryKey.length > 0 ? 'has a primary key without RELY' : 'has no key';
    const whyKeyless = definition ? declared : 'is not among the table definitions';
    // A wildcard table is a union of many, and no key holds across them.
    const trusted = dotted(path).endsWith('*') ? [] : keys;
    return { kind: 'table', label: dotted(path), columns, discover, keys: trusted, whyKeyless, position };
  }

  /** Names that differ only in case can only be meant exactly. */
  private columnNames(given: readonly string[]): Name[] {
    const names = given.map((text) => givenName(this.dialect, text));
    const counts = new Map<string, number>();
    for (const { key } of names) counts.set(key, (counts.get(key) ?? 0) + 1);
    return names.map((name) => (counts.get(name.key) === 1 ? name : nameFrom(this.dialect, name.text, true)));
  }
}
