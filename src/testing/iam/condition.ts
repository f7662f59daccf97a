const NAME_TEST = /^(!?)resource\.name(?:\.(startsWith|endsWith)\((.+)\)|\s*==\s*(.+))$/;
const LITERAL = /^(?:"(?:[^"\\]|\\["\\])*"|'(?:[^'\\]|\\['\\])*')$/;

/**
 * Whether an IAM condition holds for a resource. It knows tests of `resource.name` joined by `&&` and `||`;
 * any other test is false, so that the sandbox never allows what Google might deny.
 */
export function conditionHolds(expression: string, resource: string): boolean {
  return expression
    .split('||')
    .some((alternative) => alternative.split('&&').every((test) => nameTestHolds(test.trim(), resource)));
}

function nameTestHolds(test: string, resource: string): boolean {
  const [, negated, method, argument, operand] = NAME_TEST.exec(test) ?? [];
  const literal = argument ?? operand ?? '';
  if (!LITERAL.test(literal)) return false;
  const value = literal.slice(1, -1).replace(/\\(.)/g, '$1');
  const holds =
    method === 'startsWith' || method === 'endsWith' ? resource[method](value) : resource === value;
  return holds !== Boolean(negated);
}
