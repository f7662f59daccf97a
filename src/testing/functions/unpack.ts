import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { unzipSync } from 'fflate';

const FRAMEWORK = '@google-cloud/functions-framework';

/** The script that Cloud Run starts. */
export function frameworkMain(): string {
  return join(dirname(require.resolve(FRAMEWORK)), 'main.js');
}

/** Unpacks a function's zip into a new directory under `parent`, with the framework as its one dependency. */
export function unpack(zip: Uint8Array, parent: string): string {
  const directory = mkdtempSync(join(parent, 'function-'));
  for (const [name, bytes] of Object.entries(unzipSync(zip))) {
    if (name.endsWith('/')) continue;
    const path = join(directory, name);
    if (!path.startsWith(directory + sep)) throw new Error(`The zip's entry ${name} lies outside the zip`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
  const link = join(directory, 'node_modules', FRAMEWORK);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join(frameworkMain(), '../../..'), link, 'junction');
  return directory;
}
