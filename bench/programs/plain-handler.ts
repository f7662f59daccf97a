/** The least that a tagging function can do: read the table, tag a column by its name, patch. */
import { BigQuery, type TableMetadata } from '@google-cloud/bigquery';
import type { HttpFunction } from '@google-cloud/functions-framework';

const bigquery = new BigQuery({
  projectId: process.env.GOOGLE_CLOUD_PROJECT,
  apiEndpoint: process.env.GUARDRAILS_API_ENDPOINT,
});

export const handler: HttpFunction = async (request, response) => {
  const { message } = request.body as { message: { data: string } };
  const entry = JSON.parse(Buffer.from(message.data, 'base64').toString()) as {
    protoPayload: { resourceName: string };
  };
  const [, , , dataset = '', , name = ''] = entry.protoPayload.resourceName.split('/');
  const table = bigquery.dataset(dataset).table(name);
  const [{ etag, schema }] = (await table.getMetadata()) as [
    Pick<TableMetadata, 'etag'> & { schema: { fields: { name: string }[] } },
    unknown,
  ];
  const policyTags = { names: [process.env.EMAIL_TAG ?? ''] };
  const fields = schema.fields.map((field) => (field.name === 'email' ? { ...field, policyTags } : field));
  await table.setMetadata({ etag, schema: { fields } });
  response.status(204).end();
};
