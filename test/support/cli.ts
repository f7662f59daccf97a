import { spawn } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { scratchFolders } from './scratch';

const ROOT = join(__dirname, '../..');
const scratch = scratchFolders();
let program: string | undefined;

/** Once for each test file: a TypeScript loader in each process would cost several times what a command does. */
function compile() {
  const folder = scratch({});
  for (const name of ['package.json', 'node_modules', 'assets'])
    symlinkSync(join(ROOT, name), join(folder, name));
  const outdir = join(folder, 'lib');
  buildSync({ absWorkingDir: ROOT, entryPoints: ['src/**/*.ts'], outdir, platform: 'node', format: 'cjs' });
  return join(outdir, 'cli/main.js');
}

interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
}

export function spawnCli(args: string[], { cwd = ROOT, env, input }: RunOptions = {}) {
  const child = spawn(process.execPath, [(program ??= compile()), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  child.stdin.end(input);
  return child;
}

/** Runs `guardrails` from source in its own process. It does not block, so a sandbox in the test can answer. */
export async function runCli(args: string[], options?: RunOptions) {
  const child = spawnCli(args, options);
  const [stdout, stderr, code] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    new Promise((resolve) => child.on('close', resolve)),
  ]);
  return { stdout, stderr, code };
}

export function jsonLines(stdout: string) {
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
