import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Gives a test file a way to make folders of files, which are removed when it ends. Objects are saved as JSON. */
export function scratchFolders() {
  const root = mkdtempSync(join(tmpdir(), 'guardrails-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return (files: Record<string, string | Buffer | object>) => {
    const folder = mkdtempSync(join(root, 'files-'));
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(
        path,
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      );
    }
    return folder;
  };
}
