import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives a run of Jest its own temporary directory, since each `Testing.app()` leaves a folder behind. */
export default function useTemporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'guardrails-'));
  // PostgreSQL runs as another user when the tests run as root.
  chmodSync(directory, 0o711);
  process.env.TMPDIR = directory;
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
}
