import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Figure, interleaved, median, ratio, whole } from '../support/figures';
import { compiled } from '../support/programs';

interface Run {
  readonly ms: number;
  readonly megabytes: number;
  readonly resources: number;
}

const README_ENTRIES = 2;

function run(program: string, argument: string | number = ''): Run {
  const outdir = mkdtempSync(join(tmpdir(), 'guardrails-bench-'));
  try {
    const env = { PATH: process.env.PATH, CDKTF_OUTDIR: outdir };
    const startedAt = performance.now();
    const megabytes = Number(execFileSync(process.execPath, [program, String(argument)], { env }));
    const ms = performance.now() - startedAt;
    const { resource = {} } = JSON.parse(readFileSync(join(outdir, 'stacks/prod/cdk.tf.json'), 'utf8')) as {
      resource?: Record<string, object>;
    };
    return { ms, megabytes, resources: Object.values(resource).flatMap(Object.keys).length };
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

function typical(runs: readonly Run[], measure: keyof Run): number {
  return median(runs.map((each) => each[measure]));
}

export async function synth(): Promise<Figure[]> {
  const [fullApp, emptyApp] = [compiled('full-app'), compiled('empty-app')];
  const { full, empty } = await interleaved(9, {
    full: () => run(fullApp, README_ENTRIES),
    empty: () => run(emptyApp),
  });
  const what = 'Import and synth, beside an empty app';
  return [
    ratio(`${what}: time`, typical(full, 'ms'), typical(empty, 'ms'), 'ms', 1.3),
    ratio(`${what}: peak memory`, typical(full, 'megabytes'), typical(empty, 'megabytes'), 'MB', 1.5),
  ];
}

export async function registry(): Promise<Figure[]> {
  const app = compiled('full-app');
  const { large, small } = await interleaved(3, { large: () => run(app, 20_000), small: () => run(app, 10) });
  const [many, few] = [typical(large, 'resources'), typical(small, 'resources')];
  return [
    {
      what: 'Resources with 20,000 registry entries, beside 10',
      figure: `${whole(many)} beside ${whole(few)}`,
      target: { text: 'the same', met: many === few },
    },
    ratio('Synth with 20,000 registry entries, beside 10', typical(large, 'ms'), typical(small, 'ms'), 'ms'),
  ];
}
