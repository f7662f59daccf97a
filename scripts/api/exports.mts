import {
  type DeclarationReflection,
  type ParameterReflection,
  type ProjectReflection,
  ReflectionKind,
  type SignatureReflection,
} from 'typedoc';

/** Interfaces that users fill in, where leaving out a member has an effect to describe. */
const INPUT = /(Props|Options|Behavior|Fault|Facts)$/;

/** A line for each export, member and alternative of a union, so that an addition changes no other line. */
export function exportLines(project: ProjectReflection): string[] {
  return (project.children ?? []).flatMap((entry) =>
    (entry.children ?? []).flatMap((exported) => linesOf(exported, `${entry.name} `)),
  );
}

function linesOf(declaration: DeclarationReflection, prefix: string): string[] {
  const { flags, type, children = [], getSignature, signatures } = declaration;
  const name = `${prefix}${declaration.name}${flags.isOptional ? '?' : ''}`;
  if (signatures)
    return signatures.map((each) => `${name}${signatureOf(each)}${flags.isStatic ? ' static' : ''}`);
  if (getSignature) return [`${name}: ${String(getSignature.type)}`];
  if (type) return (type.type === 'union' ? type.types : [type]).map((each) => `${name}: ${String(each)}`);
  const kind = ReflectionKind.singularString(declaration.kind).toLowerCase();
  return [`${name} ${kind}`, ...children.flatMap((child) => linesOf(child, `${name}.`))];
}

function signatureOf({ parameters = [], type }: SignatureReflection): string {
  const parameter = ({ flags, defaultValue, type }: ParameterReflection): string =>
    `${flags.isRest ? '...' : ''}${String(type)}${flags.isOptional || defaultValue ? '?' : ''}`;
  return `(${parameters.map(parameter).join(', ')}): ${String(type)}`;
}

/** The members of public interfaces that lack a doc comment, and the optional props that lack a `@default`. */
export function undocumented(project: ProjectReflection): string[] {
  const interfaces = project.getReflectionsByKind(ReflectionKind.Interface) as DeclarationReflection[];
  return interfaces.flatMap(({ name, children = [] }) =>
    children.flatMap((member) => {
      const comment = member.comment ?? member.getSignature?.comment ?? member.signatures?.[0]?.comment;
      if (!comment?.summary.length) return `${name}.${member.name} has no doc comment`;
      const needsDefault = member.flags.isOptional && INPUT.test(name) && !comment.getTag('@default');
      return needsDefault ? `${name}.${member.name} has no @default` : [];
    }),
  );
}
