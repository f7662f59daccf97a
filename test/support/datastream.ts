import { GoogleApi } from '../../src/clients/google-api';
import { BigQueryService } from '../../src/testing/bigquery';
import { startCloud } from '../../src/testing/core/start-cloud';
import { DatastreamService } from '../../src/testing/datastream';
import { GoogleAuth, OAuth2Client } from 'google-auth-library';

export const streamName = (id: string) => `projects/dw/locations/asia-northeast3/streams/${id}`;

export const SHOP = {
  kind: 'cloudSql',
  engine: 'postgres',
  instance: 'app:asia-northeast3:shop',
  database: 'shop',
  statementTimeoutSeconds: 20,
} as const;

/** A client of a loopback server, whose token is the principal's email. */
export function apiAs(url: string, principal: string) {
  const authClient = new OAuth2Client();
  authClient.setCredentials({ access_token: principal });
  return new GoogleApi(url, new GoogleAuth({ authClient }));
}

/** Datastream and BigQuery alone, with streams that all read one database. */
export async function startDatastream(ids: string[], { resources = [], options = {}, facts = {} } = {}) {
  const content = JSON.stringify({ streams: ids.map((id) => ({ stream: streamName(id), source: SHOP })) });
  const settings = { type: 'google_storage_bucket_object', address: 'settings', values: { content } };
  const cloud = await startCloud([settings, ...resources], { facts });
  const bigquery = new BigQueryService(cloud);
  return { cloud, bigquery, datastream: new DatastreamService(cloud, bigquery, options) };
}
