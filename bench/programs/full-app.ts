/** The README's example. The argument is the number of registry entries. */
import { exampleGuardrails } from './example';
import { synthesize } from './app';

synthesize((stack) => exampleGuardrails(stack, Number(process.argv[2])));
