import type { LoggingMetric } from '@cdktf/provider-google/lib/logging-metric';
import type { MonitoringAlertPolicyConditions } from '@cdktf/provider-google/lib/monitoring-alert-policy';
import type { PubsubSubscription } from '@cdktf/provider-google/lib/pubsub-subscription';
import type { RecordMetrics } from './record-metrics';

export type Condition = Omit<MonitoringAlertPolicyConditions, 'displayName'>;

export type BacklogMetric = 'num_undelivered_messages' | 'oldest_unacked_message_age';

/** Longer than a log-based metric takes to show an entry. */
const LOOKBACK_MINUTES = 15;
/** Cloud Monitoring reads at most 25 hours of a log-based metric for an alert. */
const MAX_SILENCE_MINUTES = 24.5 * 60;
/** Warns before Cloud Monitoring stops at 20 a day for a policy. */
const NOTICES_A_DAY = 15;

export function backlogFilter(metric: BacklogMetric, subscription: PubsubSubscription): string {
  return [
    `metric.type="pubsub.googleapis.com/subscription/${metric}"`,
    'resource.type="pubsub_subscription"',
    `resource.labels.subscription_id="${subscription.name}"`,
  ].join(' AND ');
}

export function backlogAbove(
  metric: BacklogMetric,
  subscription: PubsubSubscription,
  limit: number,
): Condition {
  return above(backlogFilter(metric, subscription), 'ALIGN_MAX', limit);
}

export function exportFails(sinkName: string): Condition {
  const filter = [
    'metric.type="logging.googleapis.com/exports/error_count"',
    'resource.type="logging_sink"',
    `resource.labels.name="${sinkName}"`,
  ];
  return above(filter.join(' AND '), 'ALIGN_SUM', 0);
}

/**
 * Two runs in a row are missing. Unlike an absence condition, this also holds for a job that has never run,
 * and for a series that goes on with zeros.
 */
export function silent(
  { records }: RecordMetrics,
  source: string,
  rule: string,
  gapMinutes: number,
): Condition {
  const runs = series(records, `source="${source}"`, `rule="${rule}"`);
  return promQl(
    `absent(sum(increase(${runs}[${LOOKBACK_MINUTES}m])) > 0)`,
    Math.min(2 * gapMinutes, MAX_SILENCE_MINUTES),
  );
}

export function unsentAlerts({ repeats, notices }: RecordMetrics): Condition {
  const more = (metric: LoggingMetric, minutes: number, limit: number): string =>
    `sum by (alert) (increase(${series(metric)}[${minutes}m])) > ${limit}`;
  return promQl(`${more(repeats, LOOKBACK_MINUTES, 0)} or ${more(notices, 24 * 60, NOTICES_A_DAY)}`, 0);
}

function above(filter: string, perSeriesAligner: string, thresholdValue: number): Condition {
  const aggregations = [{ alignmentPeriod: '300s', perSeriesAligner }];
  return {
    conditionThreshold: { filter, aggregations, comparison: 'COMPARISON_GT', thresholdValue, duration: '0s' },
  };
}

function series({ name }: LoggingMetric, ...matchers: string[]): string {
  return `logging_googleapis_com:user_${name}{${['monitored_resource="cloud_run_revision"', ...matchers].join(',')}}`;
}

/** A metric that the same apply creates may not be visible yet, hence no validation. */
function promQl(query: string, minutes: number): Condition {
  return {
    conditionPrometheusQueryLanguage: {
      query,
      duration: `${minutes * 60}s`,
      evaluationInterval: '60s',
      disableMetricValidation: true,
    },
  };
}
