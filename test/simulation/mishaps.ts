import type { RequestFault } from 'cdktf-warehouse-guardrails/testing';
import { HOUR } from '../support/sandbox';
import type { Dice } from './dice';
import type { Seed, Step, World } from './seed';
import { BATCH_FUNCTION, BUSY_MS, isInWindow, STREAM_FUNCTION, STREAMS } from './setting';

type Target = Pick<RequestFault, 'principal' | 'method' | 'path'>;

/** Stages one failure on the calls that match, and returns its description. */
function stageMishap(world: World, dice: Dice, target: Target, killPercent = 2) {
  // Five calls outlast a client's own retries, and 22 outlast the stream function's too.
  const times = dice.pick([1, 1, 2, 5, 5, 22]);
  const faults = {
    'rate limit': dice.pick([{ status: 403, reason: 'rateLimitExceeded' }, { status: 429 }]),
    '5xx': { status: dice.pick([500, 502, 503]) },
    'time-out': { status: dice.pick([408, 504]) },
    'lost answer': { loseAnswer: true, times: Math.min(times, 5) },
    kill: { kill: dice.pick(['before', 'after'] as const), times: 1 },
  };
  const kind = dice.percent(killPercent)
    ? 'kill'
    : dice.weighted({ 'rate limit': 2, '5xx': 2, 'time-out': 1, 'lost answer': 3 });
  const fault = { times, skip: dice.below(3), ...faults[kind] };
  world.untilCalm({ ...target, ...fault, before: () => world.count(`calls met by: ${kind}`) });
  return `${kind} ${JSON.stringify(fault)} on ${target.method ?? 'any call of'} ${target.path}`;
}

/** On the calls that name the seed's own tables. */
export function troubleFor(seed: Seed, dice: Dice, principal: string) {
  const methods = principal === STREAM_FUNCTION ? [undefined, 'GET', 'PATCH', 'PATCH'] : [undefined];
  const target = { principal, path: seed.pattern, method: dice.pick(methods) };
  seed.tell(`staged for ${principal} ${stageMishap(seed.world, dice, target)}`);
}

/** Calls whose paths name no seed. */
const SHARED_CALLS: Target[] = [
  { principal: STREAM_FUNCTION, path: '/upload/' },
  { principal: STREAM_FUNCTION, path: '/upload/' },
  { principal: STREAM_FUNCTION, path: /control\.json|\/o$|\/datasets$|\/queries$/ },
  { principal: STREAM_FUNCTION, path: '/jobs/' },
  { principal: BATCH_FUNCTION, path: '/upload/' },
  { principal: BATCH_FUNCTION, path: '/upload/' },
  { principal: BATCH_FUNCTION, path: /:pull$|:acknowledge$/ },
  { principal: BATCH_FUNCTION, path: /\/queries$|executeSql$/ },
  { principal: BATCH_FUNCTION, path: /:lookup$|\/streams\/\w+$/ },
  { principal: BATCH_FUNCTION, path: ':startBackfillJob' },
  { principal: BATCH_FUNCTION, path: '/streams/', method: 'PATCH' },
  { principal: BATCH_FUNCTION, path: '/tables/', method: 'DELETE' },
  { principal: BATCH_FUNCTION, path: /\/tables$|IamPolicy$/, method: 'POST' },
];

/** What befalls every seed of a week. */
export function sharedTrouble(world: World): Step[] {
  const { sandbox, setting } = world;
  const dice = setting.dice.for('trouble');
  const sometime = (wanted: (time: number) => boolean = () => true) => {
    for (;;) {
      const time = setting.start + dice.below(BUSY_MS);
      if (wanted(time)) return time;
    }
  };
  const atNight = () => sometime((time) => isInWindow(setting, time));
  const repeat = (count: number, step: (index: number) => Step | Step[]) =>
    Array.from({ length: count }, (_, index) => step(index)).flat();

  const fireTwice = (job: string) => () => {
    world.count('schedules fired twice at once');
    sandbox.faults.fire(job);
    sandbox.faults.fire(job);
  };
  const spell = (): Step[] => {
    const [at, source] = [atNight(), sandbox.source(dice.pick(STREAMS))];
    const move = (from: string, to: 'RUNNING' | 'PAUSED' | 'MAINTENANCE') =>
      source.state === from && source.setState(to);
    const spells = {
      'backfills fail': (on: boolean) => source.behave({ backfills: on ? 'fail' : 'complete' }),
      'the source refuses queries': (on: boolean) => source.behave({ dataApi: !on }),
      'DDL is not logged': (on: boolean) => source.behave({ ddlLog: on ? 'off' : 'pgaudit' }),
      maintenance: (on: boolean) => (on ? move('RUNNING', 'MAINTENANCE') : move('MAINTENANCE', 'RUNNING')),
      'a pause does not drain': (on: boolean) => {
        source.behave({ drains: !on });
        if (!on) move('DRAINING', 'PAUSED');
      },
    };
    const [name, turn] = dice.pick(Object.entries(spells));
    world.count(`spells: ${name}`);
    return [
      { at, play: () => turn(true) },
      { at: at + HOUR + dice.below(3 * HOUR), play: () => turn(false) },
    ];
  };

  return [
    ...repeat(40, (index) => ({
      at: index % 2 ? atNight() : sometime(),
      play: () => {
        const own = dice.for(index);
        world.tell(`staged ${stageMishap(world, own, own.pick(SHARED_CALLS), 15)}`);
      },
    })),
    ...repeat(2, () => ({ at: sometime(), play: fireTwice('sweep') })),
    ...repeat(4, (index) => ({ at: index % 2 ? atNight() : sometime(), play: fireTwice('batch') })),
    ...repeat(5, spell),
  ];
}
