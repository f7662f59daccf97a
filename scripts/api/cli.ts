import type { Command } from 'commander';
import { createProgram } from '../../src/cli/program';

/** A line for each command, argument, flag, choice and environment variable. */
export function cliLines(): string[] {
  return createProgram().commands.flatMap((command) =>
    ['', ...argumentsOf(command), ...optionsOf(command)].map((part) => `${command.name()} ${part}`.trim()),
  );
}

function argumentsOf({ registeredArguments }: Command): string[] {
  return registeredArguments.map((argument, index) => `$${index + 1} ${argument.name()}`);
}

function optionsOf({ options }: Command): string[] {
  return options.flatMap(({ flags, long, envVar, argChoices = [] }) => [
    flags,
    ...argChoices.map((choice) => `${long}=${choice}`),
    ...(envVar ? [`${long} from $${envVar}`] : []),
  ]);
}
