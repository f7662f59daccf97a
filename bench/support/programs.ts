import { join } from 'node:path';
import { buildSync } from 'esbuild';

export const ROOT = join(__dirname, '../..');

/**
 * Compiles a file of `programs/`, so that no TypeScript loader runs in the measured process.
 * It lands inside the package, where the package's own name resolves to the built `lib/`.
 */
export function compiled(name: string): string {
  const outfile = join(ROOT, '.cache/bench', `${name}.js`);
  const entryPoints = [join(ROOT, 'bench/programs', `${name}.ts`)];
  buildSync({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', tsconfigRaw: {} });
  return outfile;
}
