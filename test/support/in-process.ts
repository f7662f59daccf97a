import { Command } from 'commander';

/** Parses and runs a command line without a process. It throws where the command would print an error. */
export function runInProcess(register: (program: Command) => void, args: string[]) {
  const program = new Command('guardrails').exitOverride().configureOutput({ writeErr: () => undefined });
  register(program);
  return program.parseAsync(args, { from: 'user' });
}
