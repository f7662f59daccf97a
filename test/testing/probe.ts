import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, type TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { zipSync } from 'fflate';
import { AuditLogRoute, type AuditLogRouteProps } from '../../src/constructs/audit-log-route';
import { GuardrailFunction } from '../../src/constructs/guardrail-function';
import type { GuardrailFunctionProps } from '../../src/constructs/guardrail-function-props';
import { newStack, PROJECT, REGION } from '../support/sandbox';

const PRELUDE = `
  const record = (fields) => console.log(JSON.stringify({ guardrails: 1, severity: 'WARNING', ...fields }));
  const api = async (method, path, body) => {
    const tokens = 'http://' + process.env.GCE_METADATA_HOST + '/computeMetadata/v1/instance/service-accounts/default/token';
    const headers = { authorization: 'Bearer ' + (await (await fetch(tokens)).json()).access_token };
    return (await fetch(process.env.GUARDRAILS_API_ENDPOINT + path, { method, headers, body: JSON.stringify(body) })).status;
  };
  exports.handler = async (request, response) => {
    const data = request.body.message && JSON.parse(Buffer.from(request.body.message.data, 'base64'));
    response.status((await handle(data?.jsonPayload ?? data, request.body)) ?? 204).end();
  };
`;

interface ProbeOptions {
  stack?: TerraformStack;
  function?: Partial<GuardrailFunctionProps>;
  route?: Partial<AuditLogRouteProps>;
}

/**
 * A log route to a function whose handler is `code`. The code sees `payload` and `body`, may call
 * `record(fields)` and `api(method, path, body)`, and may return a status.
 */
export function probe(code = 'record({ payload })', { stack = newStack(), ...options }: ProbeOptions = {}) {
  const scope = new Construct(stack, 'probe');
  const zip = join(App.of(stack).outdir, `${stack.node.id}.zip`);
  const index = `${PRELUDE} async function handle(payload, body) { ${code} }`;
  writeFileSync(zip, zipSync({ 'index.js': Buffer.from(index), 'package.json': Buffer.from('{}') }));

  const common = { project: PROJECT, name: 'probe' };
  const fn = new GuardrailFunction(scope, 'Function', {
    ...common,
    region: REGION,
    code: zip,
    ...options.function,
  });
  const route = new AuditLogRoute(scope, 'Route', {
    ...common,
    filter: 'log_id("events")',
    pushTo: fn,
    maxDeliveryAttempts: 5,
    ...options.route,
  });
  return { stack, scope, fn, route };
}

export function event(jsonPayload: object = {}, project = PROJECT) {
  return { logName: `projects/${project}/logs/events`, jsonPayload };
}

export const TOPIC = `/v1/projects/${PROJECT}/topics/probe`;
export const DEAD_LETTERS = 'probe-dead-letters';
