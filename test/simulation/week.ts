import { Sandbox } from 'cdktf-warehouse-guardrails/testing';
import { advanceBy, DAY, drain, ok, PROJECT } from '../support/sandbox';
import { Derivations } from './derivations';
import { Mart } from './mart';
import { sharedTrouble } from './mishaps';
import { OPEN_STATES } from './replica-checks';
import { Seed, World } from './seed';
import { BATCH_FUNCTION, BUSY_MS, deploy, settingOf, STREAMS, weekOf } from './setting';
import { Shop } from './shop';

/** Two nights: one for a catalog comparison to find what no log entry told of, and one to spare. */
const MIN_CALM_MS = 2 * DAY;
/** By then a repair that still waits must have alerted. */
const MAX_CALM_MS = 5 * DAY;

/** Deploys the guardrails for seeds of one week, a day before it begins. */
export async function openWorld(numbers: number[]) {
  const setting = settingOf(weekOf(numbers[0]));
  const guardrails = deploy(setting, numbers);
  const sandbox = await Sandbox.start(guardrails, {
    now: new Date(setting.start - DAY),
    facts: setting.facts,
  });
  return new World(sandbox, guardrails, setting);
}

/** Plays seeds of one week in one sandbox: seven busy days, then calm ones, then the checks. */
export async function playWeek(numbers: number[]) {
  const world = await openWorld(numbers);
  const { sandbox, setting } = world;
  try {
    const seeds = numbers.map((number) => new Seed(world, number));
    const [marts, shops] = [seeds.map((seed) => new Mart(seed)), seeds.map((seed) => new Shop(seed))];
    const chains = seeds.map((seed) => new Derivations(seed));
    listen(world, seeds);

    await sandbox.source(STREAMS[0]).sql(shops.map((shop) => shop.setUp()).join('\n'));
    const steps = [
      ...sharedTrouble(world),
      ...[...marts, ...shops, ...chains].flatMap((each) => each.steps()),
    ];
    for (const { at, play } of steps.sort((a, b) => a.at - b.at)) {
      await sandbox.advanceTo(new Date(at));
      await play();
    }
    world.calm();
    await sandbox.advanceTo(new Date(setting.start + BUSY_MS + MIN_CALM_MS));
    const states = await finishRepairs(world);

    for (const each of [...marts, ...chains]) await each.check();
    for (const shop of shops) await shop.check(states);
    await checkShared(world);
    return world;
  } finally {
    await sandbox.stop();
  }
}

function listen(world: World, seeds: Seed[]) {
  const { faults } = world.sandbox;
  const byName = new Map(seeds.map((seed) => [seed.name, seed]));
  faults.onDelivery(({ subscription, data }) => {
    const seed = /-(stream|batch)$/.test(subscription) && byName.get(/seed\d+/.exec(data)?.[0] ?? '');
    return seed ? seed.delaysOfEntryAt(Date.parse(JSON.parse(data).timestamp)) : [0];
  });
  faults.onRequest({
    principal: BATCH_FUNCTION,
    method: 'DELETE',
    path: '/bigquery/',
    after: ({ path }) => world.drops.push({ path, at: world.now }),
  });
}

/** Lets nights pass while a repair is open, and returns each table's stored state. */
async function finishRepairs({ sandbox, setting }: World) {
  const bucket = sandbox.requests.map(({ path }) => /\/b\/([^/]+)\/o\/repair/.exec(path)?.[1]).find(Boolean);
  const prefix = `repair/tables/${PROJECT}/`;
  for (;;) {
    const { items = [] } = await ok(sandbox, 'GET', `/storage/v1/b/${bucket}/o?prefix=${prefix}`);
    const states = new Map<string, string>(
      items.map(({ name, metadata }) => [name.slice(prefix.length, -'.json'.length), metadata.state]),
    );
    const isOver = sandbox.now.getTime() >= setting.start + BUSY_MS + MAX_CALM_MS;
    if (isOver || ![...states.values()].some((state) => OPEN_STATES.includes(state))) return states;
    await advanceBy(sandbox, DAY);
  }
}

export async function checkShared(world: World) {
  const { sandbox, guardrails, violations } = world;
  for (const stream of STREAMS) {
    const { state } = sandbox.source(stream);
    if (state !== 'RUNNING') violations.push({ invariant: 'stream', detail: `${stream} is left ${state}` });
  }
  // Every staged failure passes, so none is a reason to give a message up.
  for (const path of [guardrails.stream, guardrails.backfill]) {
    for (const { attributes } of await drain(sandbox, path.route.deadLetterSubscription.nameInput)) {
      violations.push({ invariant: 'dead-letter', detail: JSON.stringify(attributes) });
    }
  }
  world.tally['API calls'] = sandbox.requests.length;
  world.tally['412s'] = sandbox.requests.filter(({ status }) => status === 412).length;
}
