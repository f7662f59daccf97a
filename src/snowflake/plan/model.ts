/** The modes that can be predicted. AUTO is left out: it picks FULL, silently, below any FULL table. */
export type RefreshMode = 'INCREMENTAL' | 'FULL';

/** Columns that tell a table's rows apart. */
export interface TableKey {
  /** Names as Snowflake stores them. Empty when the table has at most one row. */
  readonly columns: readonly string[];
  /** False when the key is real, but Snowflake does not promise to see it. */
  readonly confirmed: boolean;
  /** Where the key comes from, in a sentence. */
  readonly reason: string;
}

export type TableKind =
  'table' | 'existing table' | 'Iceberg table' | 'dynamic table' | 'dynamic Iceberg table';

/** What the planner needs to know of a table. All names are as Snowflake stores them. */
export interface TableNode {
  readonly kind: TableKind;
  readonly path: readonly [database: string, schema: string, name: string];
  /** The name in messages and reports. */
  readonly label: string;
  /** Empty when unknown, as for every dynamic table. */
  readonly columns: readonly string[];
  /** A RELY key, or the key that the user says Snowflake derives. */
  readonly declaredKey?: readonly string[];
  readonly maskedColumns: readonly string[];
  readonly definition?: Definition;
}

export interface Definition {
  readonly sql: string;
  /** Seconds. Undefined when the lag is known only at deploy. */
  readonly lag: number | 'DOWNSTREAM' | undefined;
  readonly refreshMode?: RefreshMode;
}

/** Why a prop is refused. */
export interface Problem {
  readonly prop: string;
  readonly value: unknown;
  readonly message: string;
}

export interface Refresh {
  /** The mode that the table is created with. */
  readonly mode: RefreshMode;
  /** Why, in a sentence. */
  readonly reason: string;
}

export interface TablePlan {
  readonly table: TableNode;
  readonly upstream: readonly TablePlan[];
  /** Tables that the query reads and no construct describes. */
  readonly undeclared: readonly string[];
  readonly columns: readonly string[];
  /** Confirmed keys first. */
  readonly keys: readonly TableKey[];
  /** Why `keys` is empty. */
  readonly noKey?: string;
  /** Whether Snowflake might still find a key, in SQL that could not be read here. */
  readonly keyUnknown?: boolean;
  /** Undefined unless the table is dynamic. */
  readonly refresh?: Refresh;
  readonly problems: Problem[];
  readonly warnings: string[];
}

export function quoteName(...parts: readonly string[]): string {
  return parts.map((part) => `"${part.replaceAll('"', '""')}"`).join('.');
}

/** A name as a person would write it in SQL: quoted only where it must be. */
export function displayName(...parts: readonly string[]): string {
  return parts.map((part) => (/^[A-Z_][A-Z\d_$]*$/.test(part) ? part : quoteName(part))).join('.');
}

export function displayKey(columns: readonly string[]): string {
  return `(${columns.map((column) => displayName(column)).join(', ')})`;
}

export function hasMaskedColumn(table: TableNode, key: readonly string[]): boolean {
  return key.some((column) => table.maskedColumns.includes(column));
}
