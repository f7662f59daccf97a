import { BigQueryService } from '../../src/testing/bigquery';
import { startCloud } from '../../src/testing/core/start-cloud';

export const PROJECT = 'acme-dw';
const TAXONOMY = `projects/${PROJECT}/locations/us/taxonomies/1`;
export const tag = (id) => `${TAXONOMY}/policyTags/${id}`;
export const FOREIGN_TAG = 'projects/stewards/locations/us/taxonomies/9/policyTags/9';
export const START = new Date('2030-01-01T00:00:00Z');

export const resource = (type, values) => ({ type, address: `${type}.test`, values });
export const grant = (email, ...roles) =>
  roles.map((role) =>
    resource('google_project_iam_member', {
      project: PROJECT,
      role: `roles/${role}`,
      member: `user:${email}`,
    }),
  );
export const tagged = (name, policyTag, type = 'STRING') => ({
  name,
  type,
  policyTags: { names: [policyTag] },
});

/** A synthetic stack: dataset `ods`, and a taxonomy with tag `pii` above `email` and `phone`. */
const STACK = [
  resource('google_bigquery_dataset', { project: PROJECT, dataset_id: 'ods', location: 'US' }),
  resource('google_data_catalog_taxonomy', {
    name: TAXONOMY,
    activated_policy_types: ['FINE_GRAINED_ACCESS_CONTROL'],
  }),
  resource('google_data_catalog_policy_tag', { name: tag('pii') }),
  ...['email', 'phone'].map((id) =>
    resource('google_data_catalog_policy_tag', { name: tag(id), parent_policy_tag: tag('pii') }),
  ),
];

/** The sandbox's BigQuery alone, with shorthands for its REST API. */
export async function startWarehouse(resources = [], facts = {}) {
  const cloud = await startCloud([...STACK, ...resources], { facts, now: START });
  const bigquery = new BigQueryService(cloud);
  const call = async (method, path, body?, { as = undefined, headers = {} } = {}) => {
    const response = await fetch(`${cloud.url}/bigquery/v2/projects/${PROJECT}${path}`, {
      method,
      headers: { ...headers, ...(as && { authorization: `Bearer ${as}` }) },
      body: body && JSON.stringify(body),
    });
    const reply = JSON.parse((await response.text()) || '{}');
    return { ...reply, http: response.status, reason: reply.error?.errors[0].reason };
  };
  return {
    cloud,
    bigquery,
    call,
    query: (sql, principal?) => bigquery.query(sql, { principal, project: PROJECT }),
    create: (tableId, fields, more = {}) =>
      call('POST', '/datasets/ods/tables', { tableReference: { tableId }, schema: { fields }, ...more }),
    get: (table) => call('GET', `/datasets/ods/tables/${table}`),
    patch: (table, fields, options?) =>
      call('PATCH', `/datasets/ods/tables/${table}`, { schema: { fields } }, options),
    /** The metadata of each audit entry about a dataset or table. */
    events: () =>
      cloud.entries
        .filter((entry) => entry.resource.type === 'bigquery_dataset')
        .map(({ protoPayload }) => ({ ...protoPayload.metadata, resourceName: protoPayload.resourceName })),
  };
}
