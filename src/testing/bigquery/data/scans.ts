import type { Engine } from './engine';

interface PlanNode {
  readonly children: readonly PlanNode[];
  readonly extra_info: { readonly Table?: string; readonly Projections?: string | readonly string[] };
}

/** These would hide a column from the plan, or a table that happens to be empty. */
const HIDING_OPTIMIZERS = 'filter_pushdown,statistics_propagation,empty_result_pullup,late_materialization';

/** The columns that a statement reads, as lower-case paths by the engine's table name. It is planned, not run. */
export async function scannedColumns(engine: Engine, sql: string): Promise<Map<string, string[]>> {
  // The plan of a DELETE lists no columns.
  const reading = sql.replace(/^DELETE FROM/, 'SELECT 1 FROM');
  await engine.run(`SET disabled_optimizers = '${HIDING_OPTIMIZERS}'`);
  const { rows } = await engine
    .run(`EXPLAIN (FORMAT JSON) ${reading}`)
    .finally(() => engine.run('RESET disabled_optimizers'));
  const scanned = new Map<string, string[]>();
  const visit = ({ children, extra_info: { Table: table, Projections: columns = [] } }: PlanNode): void => {
    const id = table?.split('.').at(-1);
    const paths = [columns].flat().map((path) => path.replaceAll('"', '').toLowerCase());
    if (id) scanned.set(id, [...(scanned.get(id) ?? []), ...paths]);
    children.forEach(visit);
  };
  (JSON.parse(rows[0]?.[1] as string) as PlanNode[]).forEach(visit);
  return scanned;
}
