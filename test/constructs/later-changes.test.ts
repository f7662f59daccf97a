import { guardrails, synth } from './synth';

const withAlerts = (props) => synth(guardrails({ alerts: { emails: ['a@example.com'] }, ...props }));
const canaryLocation = (locations: string[]) =>
  withAlerts({ locations, ledger: false }).all('bigquery_dataset')[0].location;

it('keeps the canary where it is when locations are reordered, or added to the region', () => {
  expect(canaryLocation(['US', 'EU'])).toBe(canaryLocation(['EU', 'US']));
  expect(canaryLocation(['US', 'ASIA-NORTHEAST3', 'EU'])).toBe('asia-northeast3');
});

it("makes the grants on the canary's dataset and the ledger again when those are replaced", () => {
  const construct = guardrails({ alerts: {} });
  const grants = ['bigquery_dataset_iam_member', 'bigquery_table_iam_member'].flatMap(synth(construct).all);
  expect(grants.map(({ lifecycle }) => lifecycle)).toEqual([
    {
      replace_triggered_by: [
        `google_bigquery_dataset.${construct.stream.canary.dataset.friendlyUniqueId}.id`,
      ],
    },
    { replace_triggered_by: [`google_bigquery_table.${construct.ledger.table.friendlyUniqueId}.id`] },
  ]);
});

it.each([
  ['named projects', { datasets: ['mart', 'other:crm'] }],
  ['a folder', { datasets: ['acme-*:mart'], scope: { organization: '1', folder: '2' } }],
])('deletes no role, whose id would stay reserved, on the way back to report mode in %s', (_, props) => {
  const [enforce, report] = ['enforce', 'report'].map((mode) => withAlerts({ ...props, masking: { mode } }));
  const roles = ({ addresses }) => addresses.filter((address) => address.includes('_iam_custom_role.'));
  expect(roles(report)).toEqual(roles(enforce));
  expect(report.addresses.filter((address) => /_iam_member\..*_Tag(ger|User)_/.test(address))).toEqual([]);
  expect(JSON.stringify(report.json)).not.toMatch(/tables\.(update|setCategory)/);
});
