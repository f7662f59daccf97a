import { textOf } from '../../src/clients/pubsub';
import { Refusal } from '../../src/cli/exit';
import { register } from '../../src/cli/repair';
import { runInProcess } from '../support/in-process';
import { repairIn, SETTINGS, SUBJECT } from '../support/repairs';

let deployment;
jest.mock('../../src/cli/deployment/command', () => ({
  ...jest.requireActual('../../src/cli/deployment/command'),
  openDeployment: async () => deployment,
  operatorOf: async () => 'ada',
}));

const FAILED = repairIn({ state: 'failed' });

afterEach(() => jest.restoreAllMocks());

async function repair(flags: string[], { settings = {}, current = undefined, tick = 'tick' } = {}) {
  const outcome = { requests: [], runs: [], output: '', error: undefined };
  deployment = {
    manifest: { project: 'acme-dw' },
    batchSettings: async () => ({ ...SETTINGS, ...settings }),
    read: async () => current,
    pause: async () => undefined,
    path: () => ({ topic: 'batch', schedules: { tick } }),
    publish: async (_, messages) =>
      outcome.requests.push(...messages.map((each) => JSON.parse(textOf(each)))),
    resources: { runJob: async (job) => outcome.runs.push(job) },
  };
  for (const stream of [process.stdout, process.stderr])
    jest.spyOn(stream, 'write').mockImplementation((text) => Boolean((outcome.output += text)));
  await runInProcess(register, ['repair', 'ods_shop.orders', ...flags]).catch(
    (error) => (outcome.error = error),
  );
  return outcome;
}

it.each(['now', 'retry', 'cancel'])('--%s publishes one request and starts a run', async (action) => {
  expect(await repair([`--${action}`], { current: FAILED })).toEqual({
    requests: [{ version: 1, task: 'repair', action, table: SUBJECT.table, by: 'ada' }],
    runs: ['tick'],
    output: expect.stringMatching(/^Sent the request/),
  });
});

it('cancels even where it would start nothing', async () => {
  const settings = { mode: 'report', exclude: ['ods_shop.orders'] };
  expect((await repair(['--cancel'], { current: FAILED, settings })).requests).toHaveLength(1);
});

it('says that the request waits when there is no schedule to start a run', async () => {
  expect(await repair(['--retry'], { tick: null })).toMatchObject({
    requests: [{ action: 'retry' }],
    output: expect.stringContaining('warning: the request waits for the next run'),
  });
});

it.each([
  ['--cancel', 'has no repair to cancel', {}],
  ['--retry', 'is excluded from repairs', { exclude: ['ods_shop.orders'] }],
  ['--now', 'in report mode', { mode: 'report' }],
])('refuses %s with "%s", and sends nothing', async (flag, message, settings) => {
  const { error, requests } = await repair([flag], { settings });
  expect(error).toBeInstanceOf(Refusal);
  expect(error.message).toContain(message);
  expect(requests).toEqual([]);
});

it.each([[[]], [['--now', '--cancel']]])('wants exactly one action, not %j', async (flags) => {
  expect(await repair(flags)).toMatchObject({
    error: { message: expect.stringContaining('--cancel') },
    requests: [],
  });
});
