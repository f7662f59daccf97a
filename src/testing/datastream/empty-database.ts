import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';

/** Opens an empty database. `initdb` takes seconds, so its result is kept in `cache`, for each build of PGlite. */
export async function openEmptyDatabase(cache: string): Promise<PGlite> {
  const build = createHash('sha256')
    .update(readFileSync(require.resolve('@electric-sql/pglite')))
    .digest('hex');
  const path = join(cache, `pglite-${build.slice(0, 16)}.tar`);
  if (existsSync(path)) return PGlite.create({ loadDataDir: new Blob([readFileSync(path)]) });

  const db = await PGlite.create();
  try {
    mkdirSync(cache, { recursive: true });
    const files = await (await db.dumpDataDir('none')).arrayBuffer();
    // In one step, since another sandbox may be looking.
    writeFileSync(`${path}.${process.pid}`, Buffer.from(files));
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // A read-only installation pays for `initdb` each time.
  }
  return db;
}
