import type { Command } from 'commander';
import { DAY_MS } from '../../rules/durations';
import {
  deploymentCommand,
  type DeploymentOptions,
  openDeployment,
  pastTime,
  tableArgument,
} from '../deployment/command';
import { describePause } from '../deployment/control';
import { EXIT, exitWith } from '../exit';
import { counted, examples, printJsonLine, printLine, printTable, timeText } from '../output';
import { explainTable, type Explanation } from './explanation';
import type { Step } from './lineage-paths';

const DEFAULT_DAYS = 7;

const KINDS: Readonly<Record<Explanation['kind'], string>> = {
  table: '',
  view: " It is a view, which its base tables' tags mask.",
  missing: ' It does not exist.',
};
const MODES: Readonly<Record<Explanation['mode'], string>> = {
  enforce: 'tags are enforced',
  report: 'in report mode, so no tag is written',
  unwatched: 'not watched, so no tag is written',
  'no-masking': 'the deployment has no masking',
};

function section(title: string, header: readonly string[], rows: readonly string[][] | undefined): void {
  if (!rows) return;
  printLine();
  printLine(rows.length > 0 ? title : `${title}: none`);
  if (rows.length > 0) printTable(header, rows);
}

function pathText(path: readonly Step[]): string {
  return path
    .map(({ table, column, byName }) => `<- ${table}.${column}${byName ? ' (by name)' : ''}`)
    .join(' ');
}

function print(
  { table, kind, mode, paused, columns, events, decisions, repair }: Explanation,
  since: number,
): void {
  printLine(`${table}: ${MODES[mode]}.${KINDS[kind]}${paused ? ` ${describePause(paused)}.` : ''}`);
  section(
    'Columns',
    ['COLUMN', 'VERDICT', 'CLASS', 'RULE', 'REASON'],
    columns?.map(({ column, verdict, class: name = '-', rule, reason }) => [
      column,
      verdict,
      name,
      rule,
      reason,
    ]),
  );
  const paths = columns?.flatMap(({ column, lineage }) => lineage.map((path) => [column, pathText(path)]));
  if (paths?.length) section('Lineage', ['COLUMN', 'COMES FROM'], paths);
  section(
    `Latest events since ${timeText(since)}`,
    ['WHEN', 'CHANGE', 'ACTOR', 'RECEIVED'],
    events?.map(({ when, change, actor = '-', received }) => [
      timeText(when),
      change,
      actor,
      received === undefined ? '-' : received ? 'yes' : 'no',
    ]),
  );
  section(
    `Latest decisions since ${timeText(since)}`,
    ['WHEN', 'OUTCOME', 'COLUMN', 'RULE', 'REASON'],
    decisions?.map(({ when, outcome, column = '-', rule, reason }) => [
      timeText(when),
      outcome,
      column,
      rule,
      reason,
    ]),
  );
  if (!repair) return;
  section(
    `Repair of ${repair.columns.join(', ') || 'the table'}: ${repair.state}, after ${counted(repair.attempts, 'attempt')}`,
    ['WHEN', 'STATE', 'REASON'],
    repair.history.map(({ at, state, reason }) => [timeText(at), state, reason]),
  );
}

async function explain(
  name: string,
  options: DeploymentOptions & { readonly since?: number },
): Promise<void> {
  const deployment = await openDeployment(options);
  const since = options.since ?? Date.now() - DEFAULT_DAYS * DAY_MS;
  const explanation = await explainTable(deployment, tableArgument(name, deployment), since);
  if (options.json) printJsonLine(explanation);
  else print(explanation, since);
  if (explanation.kind === 'missing') exitWith(EXIT.finding);
}

export function register(program: Command): void {
  deploymentCommand(program, 'explain')
    .summary('show what the guardrails make of one table')
    .description(
      "Show each column's verdict, reason and lineage, and the table's recent events, decisions and repair. Reads no rows.",
    )
    .argument('<table>', '[project.]dataset.table')
    .option(
      '--since <time>',
      `how far back to look, such as 6h or 2027-03-01 (default: ${DEFAULT_DAYS}d)`,
      pastTime,
    )
    .addHelpText(
      'after',
      examples('explain ods_shop.members', 'explain acme-dw.mart.contacts --since 30d --json'),
    )
    .action(explain);
}
