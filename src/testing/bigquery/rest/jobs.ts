import { ADMINISTRATOR } from '../../core/cloud';
import { GoogleError } from '../../core/google-error';
import { type ApiRequest, pageOf } from '../../core/http';
import { timestampFormat, toApiRow } from '../data/cells';
import {
  type Configuration,
  dmlStatistics,
  type Job,
  jobReference,
  locationOf,
  type QueryConfiguration,
  toJobResource,
} from '../jobs/job';
import type { Jobs } from '../jobs/jobs';
import { canonicalLocation } from '../metadata/model';
import type { Warehouse } from '../warehouse';
import { bodyOf } from './bodies';
import { listReply, PROJECT } from './datasets';

export const ROWS_PER_PAGE = { usual: 10_000, most: 100_000 };

interface QueryRequest extends QueryConfiguration {
  readonly location: string;
  readonly dryRun: boolean;
  readonly labels: Configuration['labels'];
  readonly maxResults: number;
  readonly formatOptions: { readonly useInt64Timestamp?: boolean; readonly timestampOutputFormat?: string };
}

interface JobResource {
  readonly configuration: Configuration;
  readonly jobReference: { readonly jobId?: string; readonly location?: string };
}

export function serveJobs({ cloud }: Warehouse, jobs: Jobs): void {
  const caller = (request: ApiRequest): { project: string; principal: string } => ({
    project: cloud.resources.projectId(request.param('project')),
    principal: request.principal,
  });

  /** Outside the US and EU multi-regions, a job is found only with its location. */
  const permitted = (request: ApiRequest): Job => {
    const { project, principal } = caller(request);
    const job = jobs.find(project, request.param('job'));
    if (job?.principal !== principal) request.require('bigquery.jobs.get', `projects/${project}`);
    const asked = request.query.get('location');
    const searched = asked ? [canonicalLocation(asked)] : ['US', 'EU'];
    if (job && (searched.includes(locationOf(job)) || (!asked && principal === ADMINISTRATOR))) return job;
    throw new GoogleError(404, `Not found: Job ${project}:${request.param('job')}`);
  };

  cloud.route('POST', `${PROJECT}/jobs`, async (request) => {
    const sent = bodyOf<JobResource>(request, 'job');
    const configuration = sent.configuration ?? {};
    const { jobId: id, location } = sent.jobReference ?? {};
    const job = await jobs.run({
      ...caller(request),
      method: 'JobService.InsertJob',
      configuration,
      id,
      location,
    });
    if (job.error && configuration.dryRun) throw job.error;
    return toJobResource(job);
  });

  cloud.route('POST', `${PROJECT}/queries`, async (request) => {
    const { location, dryRun, labels, maxResults, formatOptions, ...query } = bodyOf<QueryRequest>(
      request,
      'query',
    );
    const configuration = { query, dryRun, labels };
    const job = await jobs.run({ ...caller(request), method: 'JobService.Query', configuration, location });
    const options = new URLSearchParams({
      maxResults: String(maxResults),
      'formatOptions.useInt64Timestamp': String(formatOptions?.useInt64Timestamp),
      'formatOptions.timestampOutputFormat': String(formatOptions?.timestampOutputFormat),
    });
    return { kind: 'bigquery#queryResponse', ...results(job, options) };
  });

  cloud.route('GET', `${PROJECT}/jobs/{job}`, (request) => toJobResource(permitted(request)));

  cloud.route('GET', `${PROJECT}/queries/{job}`, (request) => {
    const job = permitted(request);
    if (![job.principal, ADMINISTRATOR].includes(request.principal)) {
      throw new GoogleError(403, "Access Denied: only a job's own user can read its results");
    }
    return { kind: 'bigquery#getQueryResultsResponse', ...results(job, request.query) };
  });

  cloud.route('GET', `${PROJECT}/jobs`, (request) => {
    const { project, principal } = caller(request);
    const everyones = request.query.get('allUsers') === 'true';
    request.require(everyones ? 'bigquery.jobs.listAll' : 'bigquery.jobs.list', `projects/${project}`);
    const earliest = Number(request.query.get('minCreationTime') ?? 0);
    const latest = Number(request.query.get('maxCreationTime') ?? Infinity);
    const listed = jobs
      .all(project)
      .filter(
        (job) =>
          (everyones || job.principal === principal) && job.created >= earliest && job.created <= latest,
      )
      .filter((job) => (job.parent?.id ?? null) === request.query.get('parentJobId'));
    return listReply(request, 'jobs', listed, (job) => ({ ...toJobResource(job), state: 'DONE' }));
  });
}

function results(job: Job, options: URLSearchParams): object {
  if (job.error) throw job.error;
  const { fields, rows = [] } = job.result ?? {};
  const { items, nextPageToken } = pageOf(rows, options, ROWS_PER_PAGE);
  const timestamps = timestampFormat(options);
  return {
    jobReference: jobReference(job),
    jobComplete: true,
    cacheHit: false,
    totalBytesProcessed: String(job.bytes),
    ...dmlStatistics(job),
    ...(fields && {
      schema: { fields },
      totalRows: String(rows.length),
      rows: items.length > 0 ? items.map((row) => toApiRow(fields, row, timestamps)) : undefined,
      pageToken: nextPageToken,
    }),
  };
}
