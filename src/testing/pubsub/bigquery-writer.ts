import { runInNewContext } from 'node:vm';
import type { BigQueryService } from '../bigquery';
import type { Block, Cloud } from '../core/cloud';
import { GoogleError } from '../core/google-error';
import { block, blocks, flag, parseObject, text } from '../core/values';
import { pubSubAgent } from '../iam/members';
import type { Subscription } from './subscription';

interface TextMessage {
  readonly data: string;
  readonly attributes: Readonly<Record<string, string>>;
}

/** Null drops the message. */
type Transform = (message: TextMessage) => TextMessage | null;

/** Makes a BigQuery subscription write its messages, by the table's schema and with the writer's own rights. */
export function writeToBigQuery(cloud: Cloud, subscription: Subscription, bigquery: BigQueryService): void {
  const { values } = subscription;
  const config = block(values, 'bigquery_config');
  if (!flag(config, 'use_table_schema')) return;
  const [, project = '', dataset = '', table = ''] =
    /^(.+)[.:]([^.]+)\.([^.]+)$/.exec(text(config, 'table')) ?? [];
  const agent =
    text(config, 'service_account_email') || pubSubAgent(cloud.resources, text(values, 'project'));
  const writer = bigquery.cdcWriter(agent);
  const transforms = blocks(values, 'message_transforms')
    .filter((each) => !flag(each, 'disabled'))
    .map(compileTransform);

  const write = (sent: TextMessage): boolean => {
    let message: TextMessage | null = sent;
    try {
      for (const transform of transforms) message &&= transform(message);
    } catch {
      return false;
    }
    if (!message) return true;
    const row = parseObject(message.data);
    if (!row) return false;
    try {
      cloud.access.require(
        agent,
        'bigquery.tables.updateData',
        `projects/${project}/datasets/${dataset}/tables/${table}`,
      );
      writer.append({ project, dataset, table }, [row]);
      return true;
    } catch (error) {
      if (error instanceof GoogleError) return false;
      throw error;
    }
  };
  subscription.consumer = ({ data = '', attributes }) =>
    Promise.resolve(write({ data: Buffer.from(data, 'base64').toString(), attributes: { ...attributes } }));
}

/** As in Pub/Sub, the code has the language's own built-ins and nothing else. */
function compileTransform(transform: Block): Transform {
  const udf = block(transform, 'javascript_udf');
  return runInNewContext(`${text(udf, 'code')}\n;${text(udf, 'function_name')}`) as Transform;
}
