import type { IConstruct } from 'constructs';
import { PipelineTable } from './pipeline-table';
import { displayKey, type TablePlan } from './plan/model';

/** Each table's key, refresh mode and reason, for a review or a pull request. It never throws for a bad pipeline. */
export class PipelineReport {
  /** Reports on the tables under `scope`, sources first. Call it after they are all declared. */
  static of(scope: IConstruct): PipelineReport {
    const ordered = new Set<TablePlan>();
    const add = (plan: TablePlan): void => {
      if (ordered.has(plan)) return;
      plan.upstream.forEach(add);
      ordered.add(plan);
    };
    for (const node of scope.node.findAll()) if (node instanceof PipelineTable) add(node.plan);
    return new PipelineReport([...ordered]);
  }

  private constructor(private readonly plans: readonly TablePlan[]) {}

  toText(): string {
    return this.plans.map(describe).join('\n');
  }

  /** A flowchart. Tables that refresh in full have a thick border, and undeclared sources a dotted arrow. */
  toMermaid(): string {
    const undeclared = [...new Set(this.plans.flatMap((plan) => plan.undeclared))];
    const idOf = (plan: TablePlan): string => `t${this.plans.indexOf(plan)}`;
    const lines = [
      ...undeclared.map((name, index) => `u${index}["${mermaidText(name)}"]`),
      ...this.plans.flatMap((plan) => {
        const { table, refresh } = plan;
        const text = [table.label, `key: ${keyOf(plan)}`, ...(refresh ? [refresh.mode, refresh.reason] : [])];
        return [
          `${idOf(plan)}["${text.map(mermaidText).join('<br/>')}"]${refresh?.mode === 'FULL' ? ':::full' : ''}`,
          ...plan.upstream.map((source) => `${idOf(source)} --> ${idOf(plan)}`),
          ...plan.undeclared.map((name) => `u${undeclared.indexOf(name)} -.-> ${idOf(plan)}`),
        ];
      }),
      'classDef full stroke-width:4px',
    ];
    return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join('')}`;
  }
}

function keyOf({ keys: [key] }: TablePlan): string {
  if (!key) return 'none';
  if (key.columns.length === 0) return 'at most one row';
  return `${displayKey(key.columns)}${key.confirmed ? '' : ', unconfirmed'}`;
}

function describe(plan: TablePlan): string {
  const { table, refresh } = plan;
  const reads = [
    ...plan.upstream.map((source) => source.table.label),
    ...plan.undeclared.map((name) => `${name} (not declared)`),
  ];
  const rows = [
    ...(reads.length > 0 ? [`reads    ${reads.join(', ')}`] : []),
    `key      ${keyOf(plan)}: ${plan.keys[0]?.reason ?? plan.noKey ?? ''}`,
    ...(refresh ? [`refresh  ${refresh.mode}: ${refresh.reason}`] : []),
    ...plan.warnings.map((warning) => `warning  ${warning}`),
    ...plan.problems.map(({ prop, message }) => `error    ${prop}: ${message}`),
  ];
  return `${table.label} (${table.kind})\n${rows.map((row) => `  ${row}\n`).join('')}`;
}

function mermaidText(text: string): string {
  return text.replace(/["#&<>`\n]/g, (character) => `#${character.charCodeAt(0)};`);
}
