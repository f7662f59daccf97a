import { WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { snapshotOf } from '../../src/testing/snapshot';
import { newStack, PROJECT, REGION } from '../support/sandbox';

export { newStack };

export const BASE = { project: PROJECT, region: REGION };

export function guardrails(props = {}, stack = newStack(), id = 'guardrails') {
  return new WarehouseGuardrails(stack, id, {
    ...BASE,
    datasets: ['ods_*', 'mart'],
    masking: { mode: 'enforce' },
    ...props,
  });
}

/** The Terraform of a construct's stack. Resource types are named without `google_`. */
export function synth(construct) {
  const json = JSON.parse(snapshotOf(construct));
  const byId = (type: string) => json.resource?.[`google_${type}`] ?? {};
  return {
    json,
    ids: (type: string) => Object.keys(byId(type)).sort(),
    all: (type: string) => Object.keys(byId(type)).map((id) => byId(type)[id]),
    addresses: Object.keys(json.resource ?? {}).flatMap((type) =>
      Object.keys(json.resource[type]).map((id) => `${type}.${id}`),
    ),
    settings: Object.keys(json.locals ?? {})
      .map((id) => json.locals[id])
      .find((local) => local.datasets),
  };
}
