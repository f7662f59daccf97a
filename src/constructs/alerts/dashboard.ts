import type { LoggingMetric } from '@cdktf/provider-google/lib/logging-metric';
import type { AuditLogRoute } from '../audit-log-route';
import { backlogFilter, type BacklogMetric } from './conditions';
import type { RecordMetrics } from './record-metrics';

/** A Cloud Monitoring `Dashboard`. It holds no field at its default value, which the API would drop. */
export function dashboardOf(name: string, metrics: RecordMetrics, routes: readonly AuditLogRoute[]): object {
  const { exposure, tagged, records } = metrics;
  const exposureOf = (outcome: string): object[] =>
    ['50', '99'].map((percentile) => ({
      ...dataSet('LINE', filterOf(exposure, { outcome }), {
        alignmentPeriod: '900s',
        perSeriesAligner: 'ALIGN_DELTA',
        crossSeriesReducer: `REDUCE_PERCENTILE_${percentile}`,
      }),
      legendTemplate: `p${percentile}`,
    }));
  const backlog = (metric: BacklogMetric, which: 'subscription' | 'deadLetterSubscription'): object[] =>
    routes.map((route) =>
      dataSet('LINE', backlogFilter(metric, route[which]), {
        alignmentPeriod: '60s',
        perSeriesAligner: 'ALIGN_MAX',
      }),
    );

  const charts = {
    'Exposure of the canary': exposureOf('arrived'),
    'Exposure of changed columns': exposureOf('tagged'),
    'Columns tagged, by class': countsBy('class', filterOf(tagged, {})),
    'Repairs, by state': countsBy('outcome', filterOf(records, { rule: 'repair' })),
    'Errors, by rule': countsBy('rule', filterOf(records, { outcome: 'error' })),
    'Backlog: messages': backlog('num_undelivered_messages', 'subscription'),
    'Backlog: age of the oldest': backlog('oldest_unacked_message_age', 'subscription'),
    'Dead letters': backlog('num_undelivered_messages', 'deadLetterSubscription'),
  };
  const widgets = Object.entries(charts).map(([title, dataSets]) => ({ title, xyChart: { dataSets } }));
  return { displayName: `Warehouse guardrails: ${name}`, gridLayout: { columns: '2', widgets } };
}

function filterOf({ name }: LoggingMetric, labels: Readonly<Record<string, string>>): string {
  return [
    `metric.type="logging.googleapis.com/user/${name}"`,
    'resource.type="cloud_run_revision"',
    ...Object.entries(labels).map(([key, value]) => `metric.labels.${key}="${value}"`),
  ].join(' AND ');
}

function countsBy(label: string, filter: string): object[] {
  const aggregation = {
    alignmentPeriod: '3600s',
    perSeriesAligner: 'ALIGN_SUM',
    crossSeriesReducer: 'REDUCE_SUM',
    groupByFields: [`metric.label.${label}`],
  };
  return [dataSet('STACKED_BAR', filter, aggregation)];
}

function dataSet(plotType: string, filter: string, aggregation: object): object {
  return { plotType, targetAxis: 'Y1', timeSeriesQuery: { timeSeriesFilter: { filter, aggregation } } };
}
