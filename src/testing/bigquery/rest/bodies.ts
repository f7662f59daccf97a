import * as v from 'valibot';
import type { ApiRequest } from '../../core/http';
import { isBlock } from '../../core/values';
import { invalid } from '../metadata/schema';

/** An object whose members may be absent, or null as in a patch. Members that are not named pass unchecked. */
function message(members: Readonly<Record<string, v.GenericSchema>>): v.GenericSchema {
  const optional = Object.entries(members).map(([name, schema]) => [name, v.nullish(schema)] as const);
  return v.pipe(v.custom<object>(isBlock, 'expected an object'), v.looseObject(Object.fromEntries(optional)));
}

const TEXT = v.string();
const TEXTS = v.array(TEXT);
const REFERENCE = message({ projectId: TEXT, datasetId: TEXT, tableId: TEXT });
const FIELD: v.GenericSchema = message({
  mode: TEXT,
  policyTags: message({ names: TEXTS }),
  fields: v.array(v.lazy(() => FIELD)),
});
const LAYOUT = {
  timePartitioning: message({ field: TEXT }),
  rangePartitioning: message({ field: TEXT }),
  clustering: message({ fields: TEXTS }),
};
const QUERY = {
  query: TEXT,
  defaultDataset: REFERENCE,
  queryParameters: v.array(v.looseObject({ parameterType: v.looseObject({ type: TEXT }) })),
};

const BODIES = {
  dataset: message({ datasetReference: REFERENCE, location: TEXT, access: v.array(message({})) }),
  table: message({
    ...LAYOUT,
    tableReference: REFERENCE,
    schema: message({ fields: v.array(FIELD) }),
    view: message({ query: TEXT }),
  }),
  policy: message({ policy: message({ bindings: v.array(v.looseObject({ role: TEXT, members: TEXTS })) }) }),
  rows: v.looseObject({ rows: v.optional(v.array(v.looseObject({ json: v.optional(message({})) }))) }),
  query: message({ ...QUERY, location: TEXT }),
  job: message({
    jobReference: message({ jobId: TEXT, location: TEXT }),
    configuration: message({
      query: message({ ...QUERY, ...LAYOUT, destinationTable: REFERENCE }),
      copy: message({
        sourceTable: REFERENCE,
        sourceTables: v.array(REFERENCE),
        destinationTable: REFERENCE,
      }),
    }),
  }),
};

/** A request's body. A member of the wrong type is a 400 that names it, as in BigQuery. */
export function bodyOf<T extends object>(request: ApiRequest, kind: keyof typeof BODIES): Partial<T> {
  const body = request.json<T>();
  const [issue] = v.safeParse(BODIES[kind], body, { abortEarly: true }).issues ?? [];
  if (issue) throw invalid(`Invalid value at '${v.getDotPath(issue)}': ${issue.message}`);
  return body;
}
