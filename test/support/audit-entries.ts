let sequence = 0;

/** A synthetic BigQuery audit entry about `dataset.table` or `dataset`, in the documented shape. */
export function auditEntry(
  target: string,
  metadata: object,
  { actor = 'someone@example.com', time = new Date() } = {},
) {
  const [dataset, table] = target.split('.');
  return {
    insertId: `synthetic-${++sequence}`,
    logName: 'projects/acme-dw/logs/cloudaudit.googleapis.com%2Factivity',
    timestamp: time.toISOString(),
    resource: { type: 'bigquery_dataset', labels: { project_id: 'acme-dw', dataset_id: dataset } },
    protoPayload: {
      '@type': 'type.googleapis.com/google.cloud.audit.AuditLog',
      serviceName: 'bigquery.googleapis.com',
      methodName: 'google.cloud.bigquery.v2.JobService.InsertJob',
      authenticationInfo: { principalEmail: actor },
      resourceName: `projects/acme-dw/datasets/${dataset}${table ? `/tables/${table}` : ''}`,
      metadata,
    },
  };
}
