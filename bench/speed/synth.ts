import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Figure, interleaved, median, ratio, whole } from '../support/figures';
import { compiled } from '../support/programs';

interface Run {
  readonly ms: number;
  readonly megabytes: number;
  readonly resources: number;
}

const README_ENTRIES = 2;

const outdirOf = (program: string): string => `${program}.out`;
const stackOf = (program: string): string => join(outdirOf(program), 'stacks/prod/cdk.tf.json');

function run(program: string, argument: string | number = ''): Run {
  rmSync(outdirOf(program), { recursive: true, force: true });
  const env = { PATH: process.env.PATH, CDKTF_OUTDIR: outdirOf(program) };
  const startedAt = performance.now();
  const megabytes = Number(execFileSync(process.execPath, [program, String(argument)], { env }));
  const ms = performance.now() - startedAt;
  const { resource = {} } = JSON.parse(readFileSync(stackOf(program), 'utf8')) as {
    resource?: Record<string, object>;
  };
  return { ms, megabytes, resources: Object.values(resource).flatMap(Object.keys).length };
}

function typical(runs: readonly Run[], measure: keyof Run): number {
  return median(runs.map((each) => each[measure]));
}

export async function synth(): Promise<Figure[]> {
  const fullApp = compiled('full-app');
  const emptyApp = compiled('empty-app');
  const classesApp = compiled('classes-app');
  const literalApp = compiled('literal-app');
  const { resources } = run(fullApp, README_ENTRIES);
  const { full, empty, classes, literal } = await interleaved(15, {
    full: () => run(fullApp, README_ENTRIES),
    empty: () => run(emptyApp),
    classes: () => run(classesApp, stackOf(fullApp)),
    literal: () => run(literalApp, stackOf(fullApp)),
  });
  const compare = (what: string, runs: Run[], mostTime?: number, mostMemory?: number): Figure[] => [
    ratio(`${what}: time`, typical(runs, 'ms'), typical(empty, 'ms'), 'ms', mostTime),
    ratio(`${what}: peak memory`, typical(runs, 'megabytes'), typical(empty, 'megabytes'), 'MB', mostMemory),
  ];
  return [
    ...compare('Import and synth, beside an empty app', full, 1.3, 1.5),
    ...compare('Only loading its provider classes', classes),
    ...compare(`Its ${resources} resources as literals, without this package`, literal),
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
