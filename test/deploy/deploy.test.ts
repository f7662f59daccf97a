import { join } from 'node:path';
import { Sandbox } from 'cdktf-warehouse-guardrails/testing';
import { DeploymentManifest } from '../../src/rules/deployment';
import { checkDocument } from '../../src/rules/document';
import { ok } from '../support/sandbox';
import { describeWith } from '../support/tools';
import { AWKWARD_TEXT } from './awkward-text';
import { Deployment, toolchain } from './deployment';

jest.setTimeout(600_000);

const tools = toolchain('terraform', '6.49.2');

describeWith(...tools.needs)(`cdktf deploy with ${tools.label}`, () => {
  let deployment: Deployment;
  let state;
  const sent = (method: string, path: RegExp) =>
    deployment.google.requests.filter((request) => request.method === method && path.test(request.path));
  const settings = () => {
    const objects = state.values.root_module.resources.map(({ values }) => values);
    return JSON.parse(objects.find(({ name }) => /-stream\/settings-/.test(name)).content);
  };

  beforeAll(async () => {
    deployment = new Deployment(tools, join(__dirname, 'app.ts'));
    await deployment.start();
    const { failure } = await deployment.cdktf('deploy', ['prod']);
    if (failure) throw new Error(failure);
    state = await deployment.state('prod');
  });
  afterAll(() => deployment.stop());

  it('leaves nothing for a second plan to do', async () => {
    const plan = await deployment.plan('prod');
    expect(plan.failure).toBeUndefined();
    expect(plan.stdout).toContain('No changes.');
  });

  it('creates a managed table with its tags already in the schema', () => {
    const [{ body }] = sent('POST', /datasets\/mart\/tables$/);
    const { tags } = settings().masking.classes.find(({ name }) => name === 'email');
    expect(body.schema.fields.map((field) => field.policyTags?.names)).toEqual([undefined, [tags[0].tag]]);
  });

  it('hands awkward text to the function unchanged', () => {
    expect(settings().masking.columns).toEqual({
      'ods_shop.stores.phone': { exempt: AWKWARD_TEXT },
      'ods_shop.stores.fax': { exempt: `${AWKWARD_TEXT} $acme-dw` },
    });
  });

  it('outputs a manifest of what was created', () => {
    const [{ value }] = Object.values<{ value: unknown }>(state.values.outputs);
    const { stream } = checkDocument(DeploymentManifest, value, 'The manifest');
    const named = [
      `functions/${stream.function}`,
      `pubsub/${stream.subscription}`,
      `logging/${stream.sinks[0]}`,
    ];
    expect([...deployment.google.resources.keys()]).toEqual(expect.arrayContaining(named));
  });

  it('masks a table again after it is replaced, on what was applied', async () => {
    const sandbox = await Sandbox.fromState(state, deployment.stackDirectory('prod'));
    try {
      const datasets = '/bigquery/v2/projects/acme-dw/datasets';
      const members = `${datasets}/ods_shop/tables/members`;
      const dataset = { datasetReference: { datasetId: 'ods_shop' }, location: 'asia-northeast3' };
      const table = {
        tableReference: { tableId: 'members' },
        schema: { fields: [{ name: 'email', type: 'STRING' }] },
      };
      const emailClass = async () => {
        const tag = (await ok(sandbox, 'GET', members)).schema.fields[0].policyTags?.names[0];
        return tag && sandbox.classOf(tag);
      };
      await ok(sandbox, 'POST', datasets, { body: dataset });
      await ok(sandbox, 'POST', `${datasets}/ods_shop/tables`, { body: table });
      await sandbox.settle();
      expect(await emailClass()).toBe('email');

      await ok(sandbox, 'DELETE', members);
      await ok(sandbox, 'POST', `${datasets}/ods_shop/tables`, { body: table });
      expect(await emailClass()).toBeUndefined();
      await sandbox.settle();
      expect(await emailClass()).toBe('email');
    } finally {
      await sandbox.stop();
    }
  });

  it('refuses to destroy protected tags, and deletes nothing', async () => {
    const { failure } = await deployment.terraform(
      'prod',
      'destroy',
      '-auto-approve',
      '-no-color',
      '-refresh=false',
    );
    expect(failure).toContain('prevent_destroy');
    expect(sent('DELETE', /./)).toEqual([]);
  });

  it('destroys everything once protection is off', async () => {
    const { failure } = await deployment.cdktf('destroy', ['prod'], { UNPROTECTED: '1' });
    expect(failure).toBeUndefined();
    expect([...deployment.google.resources.keys()]).toEqual([]);
  });
});
