#!/usr/bin/env node
import { CommanderError } from 'commander';
import { EXIT, exitWith, reportError } from './exit';
import { createProgram } from './program';

// A reader such as `head` may close the pipe early. The command runs on, so that its exit code stays true.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) reportError(error, 'standard output');
    process.exit(EXIT.badInput);
  });
}

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) reportError(error);
    else if (error.exitCode !== 0) exitWith(EXIT.badInput);
  });
