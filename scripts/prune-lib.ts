/** Removes from lib/ what no longer has a source. `tsc` leaves it, and an old `x.js` would hide a new `x/index.js`. */
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const LIB = join(__dirname, '../lib');
const OUTPUT = /\.(js|d\.ts)$/;

const built = existsSync(LIB) ? readdirSync(LIB, { recursive: true, encoding: 'utf8' }) : [];
for (const file of built.filter((each) => OUTPUT.test(each))) {
  if (!existsSync(join(LIB, '../src', file.replace(OUTPUT, '.ts')))) rmSync(join(LIB, file));
}
