import { type QueryAnalysis, referencedTables, type TableReference } from '../../sql';
import { deriveKeys, type Sources } from './keys';
import { formatLag, timedUpstream } from './lag';
import {
  type Definition,
  displayKey,
  displayName,
  hasMaskedColumn,
  type Problem,
  quoteName,
  type TableKey,
  type TableNode,
  type TablePlan,
} from './model';
import { decideRefresh } from './refresh';

/** Links tables by the names in their queries and plans each after its sources. The result is in that order. */
export function planPipeline(tables: readonly TableNode[]): ReadonlyMap<TableNode, TablePlan> {
  const byName = new Map(tables.map((table) => [quoteName(...table.path), table]));
  const plans = new Map<TableNode, TablePlan>();

  const visit = (table: TableNode, readers: readonly TableNode[]): TablePlan => {
    const known = plans.get(table);
    if (known) return known;

    const chain = [...readers, table];
    const sources = new Map<string, TablePlan | undefined>();
    const undeclared: string[] = [];
    const problems: Problem[] = [];
    for (const { path } of tablesReadBy(table)) {
      const fullPath = completed(path, table);
      const source = byName.get(quoteName(...fullPath));
      sources.set(quoteName(...path), undefined);
      if (!source) undeclared.push(displayName(...fullPath));
      else if (chain.includes(source)) problems.push(cycle(chain, source));
      else sources.set(quoteName(...path), visit(source, chain));
    }

    const plan = table.definition
      ? planQuery(table, table.definition, sources, undeclared)
      : planSource(table);
    plan.problems.unshift(...problems);
    plans.set(table, plan);
    return plan;
  };

  for (const table of tables) visit(table, []);
  for (const plan of plans.values()) {
    const consumers = downstreamOf(plan, plans.values());
    plan.warnings.push(...neverRefreshes(plan, consumers), ...maskedKey(plan, consumers));
  }
  return plans;
}

/** Missing parts are those of the dynamic table itself. */
function completed(path: readonly string[], reader: TableNode): string[] {
  return [...reader.path.slice(0, Math.max(0, 3 - path.length)), ...path];
}

function tablesReadBy({ definition }: TableNode): TableReference[] {
  if (!definition) return [];
  try {
    return referencedTables({ dialect: 'snowflake', sql: definition.sql });
  } catch {
    // The analysis reports SQL that does not parse.
    return [];
  }
}

function cycle(chain: readonly TableNode[], source: TableNode): Problem {
  const labels = [...chain.slice(chain.indexOf(source)), source].map((table) => table.label);
  const message = `Dynamic tables cannot form a cycle: ${labels.join(' reads ')}. Remove one of these reads.`;
  return { prop: 'query', value: source.label, message };
}

function planSource(table: TableNode): TablePlan {
  const keys = declared(table, 'the RELY primary key');
  const noKey = keys.length > 0 ? undefined : 'no primary key is declared';
  return {
    table,
    upstream: [],
    undeclared: [],
    columns: table.columns,
    keys,
    noKey,
    problems: [],
    warnings: [],
  };
}

function planQuery(
  table: TableNode,
  definition: Definition,
  sources: Sources,
  undeclared: readonly string[],
): TablePlan {
  const upstream = [...new Set(sources.values())].filter((plan) => plan !== undefined);
  const { analysis, keys: derived } = deriveKeys(definition.sql, sources);
  const keys = table.declaredKey ? declared(table, 'declared with `key`') : derived;
  const { mode, reason, problem, warning } = decideRefresh(analysis, upstream, definition.refreshMode);
  const columns = analysis.columns?.map((column) => column.resolvedName);
  const plan: TablePlan = {
    table,
    upstream,
    undeclared,
    columns: columns?.every((name) => name !== undefined) ? columns : [],
    keys,
    noKey: keys.length > 0 ? undefined : (analysis.noKey ?? analysis.unreadable)?.message,
    keyUnknown: analysis.unreadable !== undefined,
    refresh: { mode, reason },
    problems: unsupported(analysis),
    warnings: [
      ...(warning ? [warning] : []),
      ...(analysis.refresh?.warnings ?? []).map(({ message }) => message),
    ],
  };
  plan.problems.push(...(problem ? [problem] : []), ...missingColumns(plan), ...lagTooShort(plan));
  return plan;
}

function declared({ declaredKey }: TableNode, reason: string): TableKey[] {
  return declaredKey ? [{ columns: declaredKey, confirmed: true, reason }] : [];
}

function unsupported({ refresh }: QueryAnalysis): Problem[] {
  const blocker = refresh?.mode === 'unsupported' ? refresh.blockers[0] : undefined;
  return blocker ? [{ prop: 'query', value: blocker.construct, message: blocker.message }] : [];
}

function missingColumns({ table, columns }: TablePlan): Problem[] {
  if (columns.length === 0) return [];
  const message = `The query returns no such column. Use one of ${displayKey(columns)}.`;
  return Object.entries({ key: table.declaredKey ?? [], maskingPolicies: table.maskedColumns }).flatMap(
    ([prop, names]) =>
      names.filter((name) => !columns.includes(name)).map((value) => ({ prop, value, message })),
  );
}

function lagTooShort(plan: TablePlan): Problem[] {
  const lag = plan.table.definition?.lag;
  return timedUpstream(plan).flatMap(({ table: { definition, label } }) => {
    if (typeof lag !== 'number' || typeof definition?.lag !== 'number' || lag >= definition.lag) return [];
    const message =
      `It is shorter than the ${formatLag(definition.lag)} of ${label}, which is upstream. ` +
      `Lengthen it, or give ${label} the lag 'DOWNSTREAM'.`;
    return [{ prop: 'targetLag', value: formatLag(lag), message }];
  });
}

/** @param ordered Every plan, each after its sources. */
function downstreamOf(plan: TablePlan, ordered: Iterable<TablePlan>): TablePlan[] {
  const reached = new Set([plan]);
  for (const other of ordered) {
    if (other.upstream.some((source) => reached.has(source))) reached.add(other);
  }
  return [...reached].slice(1);
}

function neverRefreshes(plan: TablePlan, consumers: readonly TablePlan[]): string[] {
  if (![plan, ...consumers].every(({ table }) => table.definition?.lag === 'DOWNSTREAM')) return [];
  return [
    "Its lag is 'DOWNSTREAM', but no table downstream in this stack has a lag of its own, " +
      'so nothing here ever refreshes it. Give it or a consumer a lag.',
  ];
}

function maskedKey({ table, keys: [key] }: TablePlan, consumers: readonly TablePlan[]): string[] {
  if (!key || !hasMaskedColumn(table, key.columns)) return [];
  const paying = consumers.filter(({ refresh }) => refresh?.mode === 'INCREMENTAL');
  const names = (paying.length > 0 ? paying : consumers).map((consumer) => consumer.table.label);
  return [
    `A masking policy covers the key ${displayKey(key.columns)}, which turns key-based change tracking off: ` +
      `each overwrite reprocesses every row in ${names.join(', ') || 'any dynamic table that reads it'}. ` +
      'Key the table by a column that needs no mask.',
  ];
}
