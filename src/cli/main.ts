#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { EXIT, exitWith, reportError } from './exit';
import { examples, printable } from './output';

interface CommandModule {
  /** Adds the command with `program.command(…)`, so that it inherits the handling of usage errors. */
  readonly register: (program: Command) => void;
}

/** Only the command that runs is loaded, so that none pays for another's libraries. */
const COMMANDS = new Map<string, () => Promise<CommandModule>>([
  ['scan', () => import('./scan/command.js')],
  ['keys', () => import('./keys.js')],
  ['status', () => import('./status/command.js')],
  ['explain', () => import('./explain/command.js')],
  ['replay', () => import('./replay/command.js')],
  ['sweep', () => import('./sweep.js')],
  ['repair', () => import('./repair.js')],
  ['impact', () => import('./impact/command.js')],
  ['pause', () => import('./pause.js')],
  ['resume', () => import('./resume.js')],
  ['untag', () => import('./untag/command.js')],
  ['smoke-test', () => import('./smoke/command.js')],
]);

const EXIT_CODES = `
Exit codes:
  0  done
  1  a check found something, or the command refused to act
  2  bad usage or input
  3  a cloud call or its credentials failed`;

function packageVersion(): string {
  const manifest = readFileSync(join(__dirname, '../../package.json'), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

async function main(args: readonly string[]): Promise<void> {
  const program = new Command('guardrails')
    .description('Inspect and operate the guardrails of a BigQuery warehouse.')
    .version(packageVersion())
    .addHelpText('after', examples('scan schemas/', 'status', 'explain ods_shop.members', 'untag --help'))
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) })
    .addHelpText('afterAll', EXIT_CODES)
    .exitOverride();
  const wanted = COMMANDS.get(args[0] ?? '');
  for (const load of wanted ? [wanted] : COMMANDS.values()) (await load()).register(program);
  await program.parseAsync(args, { from: 'user' });
}

// A reader such as `head` may close the pipe early. The command runs on, so that its exit code stays true.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) reportError(error, 'standard output');
    process.exit(EXIT.badInput);
  });
}

main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof CommanderError)) reportError(error);
  else if (error.exitCode !== 0) exitWith(EXIT.badInput);
});
