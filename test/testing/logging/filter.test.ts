import { compileFilter } from '../../../src/testing/logging/filter';

const ENTRY = {
  logName: 'projects/p/logs/cloudaudit.googleapis.com%2Factivity',
  severity: 'NOTICE',
  timestamp: '2027-03-02T03:00:00Z',
  resource: { type: 'bigquery_dataset', labels: { dataset_id: 'ods_shop' } },
  labels: { 'a.b/c': 'say "hi"' },
  protoPayload: {
    '@type': 'AuditLog',
    metadata: { tableCreation: {}, rows: '1200', truncated: true, expiry: null },
    authorizationInfo: [{ permission: 'get' }, { permission: 'create' }],
  },
};
const YES = 'severity=NOTICE';
const NO = 'severity=ERROR';

test.each([
  ['', true],
  ['resource.type=bigquery_dataset', true],
  ['resource.type = "BigQuery_Dataset"', true],
  ['resource.type="bigquery"', false],
  ['resource.type:"query_data"', true],
  ['resource.labels.Dataset_Id="ods_shop"', false],
  ['proto_payload.@type="AuditLog"', true],
  ['labels."a.b/c"="say \\"hi\\""', true],
  ['protoPayload.metadata.tableCreation:*', true],
  ['protoPayload.metadata.tableChange:*', false],
  ['resource.type:"*"', false],
  ['protoPayload.metadata.constructor:*', false],
  ['protoPayload.missing!="x"', false],
  ['protoPayload.missing!~"x"', false],
  ['NOT protoPayload.missing="x"', true],
  ['protoPayload.metadata.expiry=NULL_VALUE', true],
  ['protoPayload.metadata.truncated=true', true],
  ['protoPayload.metadata.rows>999', true],
  ['protoPayload.authorizationInfo.permission="create"', true],
  ['resource.labels.dataset_id=~"^(ods_.*|mart)$"', true],
  ['resource.labels.dataset_id=~"^ODS"', false],
  ['resource.labels.dataset_id=~"(?i)^ODS_\\w+"', true],
  ['resource.labels.dataset_id!~"^ods"', false],
  ['resource.labels.dataset_id=("mart" OR "ods_shop")', true],
  ['resource.labels.dataset_id:("ods" AND "mart")', false],
  ['resource.labels.dataset_id:("ods" AND NOT "mart")', true],
  ['severity>=WARNING', false],
  ['severity>INFO', true],
  ['timestamp>="2027-03-02T11:59:00+09:00"', true],
  ['log_id("cloudaudit.googleapis.com/activity")', true],
  ['log_id("activity")', false],
  ['"ods_shop"', true],
  ['nowhere', false],
  [`${YES}\n${NO}`, false],
  [`-${NO} -- a comment\n AND ${YES}`, true],
  [`${YES} OR ${NO} AND ${NO}`, false],
  [`${YES} OR (${NO} AND ${NO})`, true],
  [`NOT ${YES} OR ${YES}`, true],
  [`NOT (${NO} OR ${YES})`, false],
])('%j is %s', (filter, expected) => {
  expect(compileFilter(filter)(ENTRY)).toBe(expected);
});

test.each([
  ['(severity=INFO', 'expected ")"'],
  ['severity=INFO)', 'expected the end'],
  ['severity=', 'expected a value'],
  ['severity="INFO', 'expected a value'],
  ['severity=INFO AND OR severity=ERROR', 'expected an operand'],
  ['payload.x=1', 'no field payload'],
  ['logName=~"^(?!x)"', 'RE2'],
  ['sample(insertId, 0.5)', 'does not know the filter function sample'],
  ['x '.repeat(10_001), 'at most 20000'],
])('a bad filter is refused (%#)', (filter, message) => {
  expect(() => compileFilter(filter)).toThrow(message);
});
