import { type Command, InvalidArgumentError } from 'commander';
import { deploymentCommand, examples, lazily, lookBackOption, repeatable } from './common';

function positiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 1e6))
    throw new InvalidArgumentError('Give a number above 0, up to 1,000,000.');
  return Number(text);
}

export function addInspectingCommands(program: Command): void {
  deploymentCommand(program, 'status')
    .summary('show at which stage anything stopped')
    .description(
      'Show one line for each stage: healthy, or the cause and the next step. ' +
        'Exits with 1 if a stage needs a person, and otherwise with 3 if one could not be checked.',
    )
    .addHelpText('after', examples('status', 'status --outputs outputs.json --deployment prod --json'))
    .action(lazily(() => import('../status/run.js')));

  deploymentCommand(program, 'explain')
    .summary('show what the guardrails make of one table')
    .description(
      "Show each column's verdict, reason and lineage, and the table's recent events, decisions and repair. " +
        'Reads no rows. Exits with 1 if the table does not exist.',
    )
    .argument('<table>', '[project.]dataset.table')
    .addOption(lookBackOption('7d'))
    .addHelpText(
      'after',
      examples('explain ods_shop.members', 'explain acme-dw.mart.contacts --since 30d --json'),
    )
    .action(lazily(() => import('../explain/run.js')));

  deploymentCommand(program, 'impact')
    .summary('show who enforcing would lock out')
    .description(
      'Before enforcing, list who recently queried the tables that would be tagged and is not a listed reader. ' +
        'It cannot see into groups. Exits with 1 if it finds anyone.',
    )
    .option(
      '--dataset <pattern>',
      'only tables in [project:]dataset[.table], which may hold globs; repeatable',
      repeatable,
    )
    .addOption(lookBackOption('30d'))
    .option(
      '--job-project <id>',
      "a project in which queries run; repeatable (default: the tables' and the deployment's)",
      repeatable,
    )
    .option(
      '--max-gib <number>',
      'the most that one query of the job history may be billed for',
      positiveNumber,
      10,
    )
    .addHelpText(
      'after',
      examples('impact', 'impact --dataset mart --since 90d --job-project acme-bi --json'),
    )
    .action(lazily(() => import('../impact/run.js')));
}
