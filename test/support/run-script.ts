import type { startWarehouse } from './warehouse';

/** Runs a script as a job, and returns the number of rows that its statements wrote. */
export async function runScript({ call }: Awaited<ReturnType<typeof startWarehouse>>, query: string) {
  const { error, jobReference } = await call('POST', '/queries', { query, useLegacySql: false });
  if (error) throw new Error(error.message);
  const { jobs } = await call('GET', `/jobs?parentJobId=${jobReference.jobId}`);
  return jobs.reduce((sum, job) => sum + Number(job.statistics.query.numDmlAffectedRows ?? 0), 0);
}
