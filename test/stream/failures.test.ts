import { auditEntry } from '../support/audit-entries';
import { advanceBy, MINUTE, ok, PROJECT } from '../support/sandbox';
import { FOREIGN_TAG, strings, TAGGER, useScenarios } from '../support/scenario';

const deploy = useScenarios();
const patches = { principal: TAGGER, method: 'PATCH', path: '/tables/' };

describe('when a call fails, the stream function', () => {
  it("reads again after a 412, and keeps the other writer's column and tag", async () => {
    const s = await deploy();
    const theirs = [
      ...strings('email'),
      { name: 'notes', type: 'STRING', policyTags: { names: [FOREIGN_TAG] } },
    ];
    s.sandbox.faults.onRequest({
      ...patches,
      times: 1,
      before: () => s.patch('mart.members', { schema: { fields: theirs } }),
    });
    const calls = await s.callsDuring(() => s.create('mart.members', strings('email')));
    expect(calls.bigquery.slice(0, 4)).toEqual(['GET 200', 'PATCH 412', 'GET 200', 'PATCH 200']);
    expect(await s.tags('mart.members')).toEqual({ email: 'email', notes: FOREIGN_TAG });
  });

  it.each([
    [403, 'rateLimitExceeded', 7],
    [400, 'jobRateLimitExceeded', 2],
    [503, 'backendError', 2],
    [403, 'quotaExceeded', 2],
  ])('backs off from %i %s until the patch lands', async (status, reason, times) => {
    const s = await deploy();
    s.sandbox.faults.onRequest({ ...patches, status, reason, times });
    await s.create('mart.members', strings('email'));
    await s.sandbox.settle();
    expect(await s.tags('mart.members')).toEqual({ email: 'email' });
    expect([s.alerts, await s.deadLetters()]).toEqual([[], []]);
  });

  it.each([{ loseAnswer: true }, { kill: 'before' }, { kill: 'after' }] as const)(
    'patches once after %j',
    async (fault) => {
      const s = await deploy();
      s.sandbox.faults.onRequest({ ...patches, times: 1, ...fault });
      await s.create('mart.members', strings('email'));
      await s.sandbox.settle();
      expect(await s.tags('mart.members')).toEqual({ email: 'email' });
      expect(s.records({ rule: 'echo' })).toHaveLength(1);
    },
  );

  it('names a denial, parks the message at once, and serves the other tables', async () => {
    const s = await deploy();
    s.sandbox.faults.onRequest({ ...patches, path: '/tables/locked', status: 403, reason: 'accessDenied' });
    const calls = await s.callsDuring(async () => {
      for (const table of ['mart.locked', 'mart.members']) await s.create(table, strings('email'));
    });
    expect(calls.bigquery.filter((call) => call === 'PATCH 403')).toHaveLength(1);
    expect(s.alerts).toMatchObject([{ rule: 'denied', table: 'acme-dw.mart.locked' }]);
    expect((await s.deadLetters()).map(({ text }) => JSON.parse(text).protoPayload.resourceName)).toEqual([
      'projects/acme-dw/datasets/mart/tables/locked',
    ]);
    expect(await s.tags('mart.members')).toEqual({ email: 'email' });
  });

  it('names the permission that it lacks', async () => {
    const s = await deploy();
    s.sandbox.faults.revoke('bigquery.tables.setCategory');
    await s.create('mart.members', strings('email'));
    await s.sandbox.settle();
    expect(s.alerts[0].reason).toMatch(/bigquery\.tables\.(update|setCategory)/);
  });

  it.each([
    ['not JSON', 'it is not JSON'],
    ['{"protoPayload":{"resourceName":"x","metadata":{"tableChange":{}}}}', 'resourceName'],
    ['{"version":2,"task":"sweep"}', 'version'],
    [`"${'x'.repeat(1_000_000)}"`, 'limit'],
  ])('parks a malformed message whole (%#)', async (text, cause) => {
    const s = await deploy();
    const body = { messages: [{ data: Buffer.from(text).toString('base64') }] };
    await ok(
      s.sandbox,
      'POST',
      `/v1/projects/${PROJECT}/topics/${s.guardrails.stream.route.topic.nameInput}:publish`,
      { body },
    );
    await s.sandbox.settle();
    expect(s.alerts).toMatchObject([{ rule: 'malformed', reason: expect.stringContaining(cause) }]);
    expect((await s.deadLetters()).map((letter) => letter.text === text)).toEqual([true]);
  });

  it('still masks when the memory of the table is corrupt, and leaves that object for a person', async () => {
    const s = await deploy();
    await s.create('mart.first', strings('id'));
    await s.sandbox.settle();
    await s.writeState('memory/acme-dw/mart/members.json', '{"version":1,');
    await s.create('mart.members', strings('email'));
    await s.sandbox.settle();
    expect(await s.tags('mart.members')).toEqual({ email: 'email' });
    expect(s.alerts[0].reason).toContain('memory/acme-dw/mart/members.json');
  });

  it('recovers from failing to read its settings at start', async () => {
    const s = await deploy();
    s.sandbox.faults.onRequest({ principal: TAGGER, path: 'settings', status: 503, times: 8 });
    await s.create('mart.members', strings('email'));
    await s.sandbox.settle();
    expect(await s.tags('mart.members')).toEqual({ email: 'email' });
  });
});

it('makes one patch for a burst of events on one table', async () => {
  const s = await deploy();
  const calls = await s.callsDuring(async () => {
    await s.create('mart.members', strings('email'));
    for (let n = 0; n < 30; n++) await s.sandbox.publish(auditEntry('mart.members', { tableChange: {} }));
  });
  expect(calls.bigquery.filter((call) => call.startsWith('PATCH'))).toEqual(['PATCH 200']);
});

it('stops writing within a minute of a pause, and catches up in the next sweep', async () => {
  const s = await deploy();
  await s.create('mart.first', strings('id'));
  await s.sandbox.settle();
  await s.writeState('control.json', { version: 1, paused: { since: s.sandbox.now.toISOString() } });
  await advanceBy(s.sandbox, MINUTE);
  await s.create('mart.members', strings('email'));
  await advanceBy(s.sandbox, 5 * 60 * MINUTE);
  expect(await s.tags('mart.members')).toEqual({});
  expect(new Set(s.alerts.map(({ alert }) => alert))).toEqual(new Set(['long-pause']));

  await s.writeState('control.json', { version: 1 });
  await s.sweep();
  expect(await s.tags('mart.members')).toEqual({ email: 'email' });
});
