import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { register as explain } from '../../src/cli/explain/command';
import { register as impact } from '../../src/cli/impact/command';
import { register as pause } from '../../src/cli/pause';
import { register as repair } from '../../src/cli/repair';
import { register as replay } from '../../src/cli/replay/command';
import { register as resume } from '../../src/cli/resume';
import { register as status } from '../../src/cli/status/command';
import { register as sweep } from '../../src/cli/sweep';
import { register as untag } from '../../src/cli/untag/command';
import { runInProcess } from '../support/in-process';

jest.mock('../../src/cli/deployment/command', () => ({
  ...jest.requireActual('../../src/cli/deployment/command'),
  openDeployment: () => Promise.reject(new Error('The usage is sound')),
}));

const ROOT = join(__dirname, '../..');
const COMMANDS = { explain, impact, pause, repair, replay, resume, status, sweep, untag };
const NAMES = Object.keys(COMMANDS).join('|');
/** In backticks, or at the start of a line. */
const QUOTED = new RegExp(`(?:\`|^|\\| )guardrails ((?:${NAMES})\\b[^\`#|\\n\\\\]*)`, 'gm');

function commandLinesIn(file: string) {
  const text = readFileSync(join(ROOT, file), 'utf8')
    .replaceAll('--${action}', '--retry')
    .replace(/\$\{[^}]*\}/g, 'TABLE');
  const lines = [...text.matchAll(QUOTED)].map(([, line]) => line.trim());
  // Prose may name a command without telling anyone to run it.
  return lines.filter(
    (line) => line.includes(' ') || new RegExp(`run \\W+guardrails ${line}\\\\?\``, 'i').test(text),
  );
}

const files = ['src', 'lambdas', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(ts|md)$/.test(name))
    .map((name) => join(folder, name)),
);

it.each([...new Set(['README.md', ...files].flatMap(commandLinesIn))])(
  '`guardrails %s`, as an alert, a record or a page gives it, is good usage',
  async (line) => {
    const args = line.match(/'[^']*'|\S+/g);
    await expect(runInProcess(COMMANDS[args[0]], args)).rejects.toThrow('The usage is sound');
  },
);
