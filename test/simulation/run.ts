/** `npm run simulate -- 0-999` plays a range of seeds. It prints the story of a seed that fails, or that plays alone. */
import type { World } from './seed';
import { weekOf } from './setting';
import { playWeek } from './week';

function printStory({ story, sandbox, setting }: World, seed: number) {
  const isOwn = new RegExp(`seed${seed}(?!\\d)`);
  const lines = [
    ...story.filter((line) => isOwn.test(line) || !/seed\d/.test(line)),
    ...sandbox.records
      .filter(({ message, outcome }) => isOwn.test(message) && outcome !== 'ignored')
      .map(({ when, source, rule, message }) => `${when}     ${source} [${rule}] ${message}`),
  ];
  console.log(JSON.stringify({ ...setting.window, ...setting.facts, lineage: setting.hasLineage }));
  console.log(lines.sort((a, b) => Date.parse(a.slice(0, 24)) - Date.parse(b.slice(0, 24))).join('\n'));
}

async function main() {
  const range = /^(\d+)(?:-(\d+))?$/.exec(process.argv.slice(2).join(' '));
  const [first, last] = [Number(range?.[1]), Number(range?.[2] ?? range?.[1])];
  if (!(first <= last)) throw new Error('Give a seed or a range of seeds, such as 17 or 0-999');
  const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

  const tally: Record<string, number> = {};
  let violations = 0;
  for (const week of new Set(seeds.map(weekOf))) {
    const [own, began] = [seeds.filter((seed) => weekOf(seed) === week), performance.now()];
    const world = await playWeek(own);
    const failed = own.filter((seed) => world.violations.some((violation) => violation.seed === seed));
    for (const seed of first === last ? own : failed) printStory(world, seed);
    const seconds = Math.round((performance.now() - began) / 1000);
    console.log(`Seeds ${own[0]}-${own.at(-1)}: ${world.violations.length} violations, ${seconds} s`);
    for (const { seed = 'all', invariant, detail } of world.violations)
      console.log(`  seed ${seed} [${invariant}] ${detail}`);
    for (const [what, count] of Object.entries(world.tally)) tally[what] = (tally[what] ?? 0) + count;
    violations += world.violations.length;
  }
  for (const what of Object.keys(tally).sort()) console.log(`${String(tally[what]).padStart(8)} ${what}`);
  console.log(`${seeds.length} seeds, ${violations} violations`);
  process.exitCode = violations > 0 ? 1 : 0;
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 2;
});
