import { PROJECT, REGION } from '../support/sandbox';

/** The class of each personal column. The simulation's own word: nothing here asks the product. */
export const PERSONAL = {
  email: 'email',
  phone_number: 'phone',
  first_name: 'person_name',
  card_number: 'payment_card',
  ip_address: 'ip_address',
  'contact.email': 'email',
  memo: 'address',
};

export const PLAIN = ['status', 'sku', 'currency', 'channel', 'support_email'];

/** Two columns whose names mislead. */
export const REGISTRY = {
  '*.*.memo': 'address',
  '*.*.support_email': { exempt: 'a shared mailbox' },
};

/** Of a taxonomy that stewards keep in the warehouse's project. */
export const FOREIGN_TAGS = [1, 2, 3].map(
  (id) => `projects/${PROJECT}/locations/${REGION}/taxonomies/77/policyTags/${id}`,
);

export interface Field {
  name: string;
  type: string;
  description?: string;
  policyTags?: { names: string[] };
  fields?: Field[];
}

export function leaves(fields: Field[], prefix = ''): [path: string, field: Field][] {
  return fields.flatMap((field) =>
    field.fields ? leaves(field.fields, `${prefix}${field.name}.`) : [[prefix + field.name, field]],
  );
}

export const tagOf = (field: Field | undefined) => field?.policyTags?.names?.[0];

export function declaration(path: string) {
  const [name, member] = path.split('.');
  return member ? `${name} STRUCT<${member} STRING>` : `${name} STRING`;
}
