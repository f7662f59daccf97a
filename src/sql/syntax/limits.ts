import { SqlLimitError } from './errors';

const MAX_LENGTH = 256 * 1024;

/**
 * The parser's output grows with a chain's operators times its tokens. This allows some 700 terms
 * in one `a + b + …`, or 300 short branches in one UNION.
 */
const MAX_CHAIN_COST = 1_000_000;

const SET_OPERATOR = /^(UNION|INTERSECT|EXCEPT|MINUS)$/;
const WORD_OPERATOR = /^(AND|OR|XOR|IS|IN|[IR]?LIKE|REGEXP|BETWEEN|AT|COLLATE|(UN)?PIVOT)$/;
const SEPARATOR = /^(,|SELECT|FROM|JOIN|WHERE|WHEN|THEN|ELSE)$/;

interface Chain {
  start: number;
  operators: number;
}

export function checkLength(sql: string): void {
  if (sql.length <= MAX_LENGTH) return;
  throw new SqlLimitError('length', `The SQL has ${sql.length} characters; the limit is ${MAX_LENGTH}`);
}

/** Refuses operator chains that would take the parser seconds and gigabytes. `code` has no strings or comments. */
export function checkChains(code: string): void {
  const tokens = code.toUpperCase().match(/\w+|::|\|\||[<>!]=|<>|\S/g) ?? [];
  const open = (start: number): Record<'expression' | 'query', Chain> => ({
    expression: { start, operators: 0 },
    query: { start, operators: 0 },
  });
  const groups = [open(0)];
  let cost = 0;
  const close = (chain: Chain, end: number): void => {
    cost += chain.operators * (end - chain.start);
    Object.assign(chain, { start: end, operators: 0 });
  };
  tokens.forEach((token, index) => {
    const group = groups.at(-1);
    if (!group) return;
    if (SET_OPERATOR.test(token)) group.query.operators++;
    else if (SEPARATOR.test(token)) close(group.expression, index);
    else if (isOperator(token)) group.expression.operators++;
    if (['(', '[', 'CASE'].includes(token)) groups.push(open(index));
    if ([')', ']', 'END'].includes(token) && groups.length > 1) {
      for (const chain of Object.values(group)) close(chain, index);
      groups.pop();
    }
  });
  for (const chain of groups.flatMap((group) => Object.values(group))) close(chain, tokens.length);
  if (cost <= MAX_CHAIN_COST) return;
  throw new SqlLimitError('length', 'The SQL chains too many operators or UNION branches');
}

function isOperator(token: string): boolean {
  return /^\W/.test(token) ? !/^[().\];]$/.test(token) : WORD_OPERATOR.test(token);
}
