import type { BuiltInClass } from '../classes';

export interface Column {
  /** Names from the top-level column down, joined by dots. */
  readonly path: string;
  /** The GoogleSQL name of its type; for an array, of its elements. */
  readonly type: string;
}

export interface Verdict {
  /** Undefined when the names do not point to personal data. */
  readonly class: BuiltInClass | undefined;
  readonly reason: string;
}

const ENDINGS: readonly (readonly [BuiltInClass, RegExp])[] = [
  ['ip_address', /(^|_)(ip|ip_address)$/],
  ['email', /(^|_)(email|email_address|이메일)$/],
  ['phone', /(^|_)(phone|mobile|phone_number|전화번호)$/],
  ['person_name', /(^|_)((first|last|full|customer)_name|이름)$/],
  ['address', /(^|_)(address|street|주소)$/],
  ['birth_date', /(^|_)(dob|birth_date|birthday|date_of_birth)$/],
  ['government_id', /(^|_)(ssn|passport_number)$/],
  ['payment_card', /(^|_)card_number$/],
  ['bank_account', /(^|_)iban$/],
  ['credential', /(^|_)(password|password_hash)$/],
  ['demographic', /(^|_)gender$/],
];

/** Judges each column of a table from names and types alone. Verdicts come in the order of the columns. */
export function classifyColumns(table: string, columns: readonly Column[]): Verdict[] {
  return columns.map(({ path, type }) => {
    const name = path.replace(/(?<=[a-z])(?=[A-Z])|\./g, '_').toLowerCase();
    const found = type === 'BOOL' ? undefined : ENDINGS.find(([, ending]) => ending.test(name));
    return {
      class: found?.[0],
      reason: `the name in ${table} points to ${found?.[0] ?? 'nothing personal'}`,
    };
  });
}
