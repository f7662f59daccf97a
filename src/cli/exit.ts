import { ApiError, messageOf } from '../clients/api-error';
import { printable } from './output';

export const EXIT = { ok: 0, finding: 1, badInput: 2, cloud: 3 } as const;

/** Google's auth library throws plain errors, which only their text tells apart. */
const NO_CREDENTIALS = /default credentials|GOOGLE_APPLICATION_CREDENTIALS/;

/** The request is sound, but carrying it out now would do harm or nothing. */
export class Refusal extends Error {}

/** Sets the exit code without ending the process, so that output is flushed. The gravest code stays. */
export function exitWith(code: (typeof EXIT)[keyof typeof EXIT]): void {
  process.exitCode = Math.max(Number(process.exitCode ?? EXIT.ok), code);
}

/** Reports an error in one line and sets the exit code. The command may go on with other work. */
export function reportError(error: unknown, subject?: string): void {
  const message = messageOf(error).replace(/\s*\n\s*/g, ' ');
  process.stderr.write(`error: ${printable(subject ? `${subject}: ${message}` : message)}\n`);
  if (error instanceof Refusal) exitWith(EXIT.finding);
  else exitWith(error instanceof ApiError || NO_CREDENTIALS.test(message) ? EXIT.cloud : EXIT.badInput);
}
