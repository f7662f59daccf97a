export type Dialect = 'snowflake' | 'bigquery';

/** A place in the SQL text. */
export interface Position {
  /** Counted from 1. */
  readonly line: number;
  /** Counted from 1. */
  readonly column: number;
}

/** What is known of a table that a query reads. */
export interface TableDefinition {
  /**
   * Column names, in order. In Snowflake a plain name stands for its upper-case form, as in SQL;
   * put a name in double quotes (`'"rideId"'`) to give it exactly.
   */
  readonly columns: readonly string[];
  /**
   * The declared primary key.
   * @default - the table has none
   */
  readonly primaryKey?: readonly string[] | null;
  /**
   * Whether the primary key can be trusted.
   * @default - false in Snowflake, whose default is NORELY; true in BigQuery, which has no such property
   */
  readonly rely?: boolean;
  /**
   * Keys derived for the query behind this table: the `keys` of its own analysis. Unlike a primary key,
   * they may hold NULL.
   * @default - none
   */
  readonly uniqueKeys?: readonly Pick<QueryKey, 'columns' | 'documented'>[];
}

export interface QueryInput {
  /** Whose SQL it is. */
  readonly dialect: Dialect;
  /** One SELECT statement. */
  readonly sql: string;
  /**
   * The tables that the query reads, by dotted name. Names match by their last parts, and the longest match wins.
   * @default - no table is known, so only the query's own clauses can give a key
   */
  readonly tables?: Readonly<Record<string, TableDefinition>>;
}

/** Output columns that no two rows share. NULL counts as a value, as it does in GROUP BY. */
export interface QueryKey {
  /** Output column names, in output order. Empty when the query returns at most one row. */
  readonly columns: string[];
  /** Whether Snowflake's documentation promises to derive this key. */
  readonly documented: boolean;
  /** Why no two rows share these columns, in a sentence. */
  readonly reason: string;
}

/** A table as the query names it. */
export interface TableReference {
  /** The parts of the name, resolved: in Snowflake, unquoted parts are in upper case. */
  readonly path: string[];
  /** The entry of `tables` that it matched, if any. */
  readonly definition?: string;
}

export interface SourceColumn {
  /** The table that holds it. */
  readonly table: TableReference;
  /** The column's resolved name. */
  readonly column: string;
  /** Whether the output is this very column, with no function, cast or expression on the way. */
  readonly unchanged: boolean;
}

export interface OutputColumn {
  /** The name as the query or the table definition spells it. Undefined for an expression with no alias. */
  readonly name?: string;
  /** The name that the warehouse stores: in Snowflake, upper case unless quoted. */
  readonly resolvedName?: string;
  /** Every table column that the column's expression reads. */
  readonly sources: SourceColumn[];
}

/** Something in the query that decided an outcome. */
export interface Finding {
  /** The clause or function, such as `UNION ALL` or `RANDOM`. */
  readonly construct: string;
  /** A sentence for people. It includes the position. */
  readonly message: string;
  /** Where in the query, if that is known. */
  readonly position?: Position;
}

/** How a Snowflake dynamic table can refresh the query, judged by the query alone. */
export interface RefreshSupport {
  /** `full`: only a full refresh works. `unsupported`: no dynamic table can hold the query. */
  readonly mode: 'incremental' | 'full' | 'unsupported';
  /** What rules out a better mode, worst first. */
  readonly blockers: Finding[];
  /** Constructs that may be refused, where the documentation or the SQL text does not settle it. */
  readonly warnings: Finding[];
}

export interface QueryAnalysis {
  /**
   * The minimal unique keys: documented ones first, then the shortest. A documented key is listed as Snowflake
   * derives it, so a part of it can follow as an undocumented key.
   */
  readonly keys: QueryKey[];
  /** Why `keys` is empty. */
  readonly noKey?: Finding;
  /** Whether Snowflake can refresh the query incrementally. Null for BigQuery and for SQL that could not be read. */
  readonly incremental: boolean | null;
  /** The detail behind `incremental`. Undefined when that is null. */
  readonly refresh?: RefreshSupport;
  /** The output columns, in order. Null when they are not all known, as with `*` over an undefined table. */
  readonly columns: OutputColumn[] | null;
  /** The tables that the query reads, each once. */
  readonly tables: TableReference[];
  /** Why the SQL could not be read: a syntax error, an unknown construct, a wrong name or a limit. */
  readonly unreadable?: Finding;
}
