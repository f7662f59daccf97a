import type { Cloud } from '../core/cloud';
import { GoogleError } from '../core/google-error';
import type { TextResult } from './postgres-protocol';
import type { Stream } from './stream';

interface ExecuteSql {
  readonly database: string;
  readonly sqlStatement: string;
  readonly autoIamAuthn: boolean;
  readonly partialResultMode: string;
}

const MAX_REPLY_BYTES = 10_000_000;
const INVALID_ARGUMENT = 3;

function resultOf({ columns, rows }: TextResult, allowPartial: boolean): object {
  let bytes = 0;
  const fitting = rows.filter((row) => (bytes += Buffer.byteLength(JSON.stringify(row))) <= MAX_REPLY_BYTES);
  const partialResult = fitting.length < rows.length;
  if (partialResult && !allowPartial) throw new GoogleError(400, 'The result is larger than 10 MB');
  return {
    columns: columns.map((name) => ({ name })),
    rows: fitting.map((row) => ({
      values: row.map((value) => (value === null ? { nullValue: true } : { value })),
    })),
    ...(partialResult && { partialResult }),
  };
}

/** Cloud SQL's `executeSql`. The caller's database user is taken to exist, and to have `pg_read_all_data`. */
export function serveExecuteSql(cloud: Cloud, streams: readonly Stream[]): void {
  cloud.route('POST', '/v1/projects/{project}/instances/{instance}/executeSql', async (request) => {
    const name = `projects/${request.param('project')}/instances/${request.param('instance')}`;
    request.require('cloudsql.instances.executeSql', name);
    request.require('cloudsql.instances.login', name);
    const {
      database = 'postgres',
      sqlStatement,
      autoIamAuthn,
      partialResultMode,
    } = request.json<ExecuteSql>();

    const onInstance = streams.filter(
      ({ server: { instance } }) => `projects/${instance?.project}/instances/${instance?.id}` === name,
    );
    if (onInstance.length === 0) throw new GoogleError(404, 'The Cloud SQL instance does not exist.');
    const stream = onInstance.find(({ server }) => server.database === database);
    if (!stream) throw new GoogleError(400, `database "${database}" does not exist`);
    if (stream.isMysql)
      throw new GoogleError(400, 'The sandbox embeds only PostgreSQL', { status: 'UNIMPLEMENTED' });
    if (!stream.server.dataApi) throw new GoogleError(400, "The instance doesn't allow using ExecuteSql");
    if (!autoIamAuthn || !sqlStatement)
      throw new GoogleError(400, 'autoIamAuthn and sqlStatement are required');

    const { results, error } = await stream.server.postgres.use((calls) => calls.read(sqlStatement));
    if (error !== undefined) return { status: { code: INVALID_ARGUMENT, message: error } };
    return {
      results: results.map((result) => resultOf(result, partialResultMode === 'ALLOW_PARTIAL_RESULT')),
    };
  });
}
