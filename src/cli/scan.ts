import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { classifyColumns } from '../rules/classifier';
import { type Field, leavesOf } from '../rules/table';
import { examples, printJsonLine } from './output';

export function register(program: Command): void {
  program
    .command('scan')
    .description('list the personal columns of tables')
    .argument('<path...>', 'files of `bq show --schema` output')
    .addHelpText('after', examples('scan users.json'))
    .action((paths: string[]) => {
      for (const table of paths) {
        const leaves = leavesOf(JSON.parse(readFileSync(table, 'utf8')) as Field[]);
        classifyColumns(table, leaves).forEach((verdict, index) => {
          if (verdict.class) printJsonLine({ table, column: leaves[index]?.path, ...verdict });
        });
      }
    });
}
