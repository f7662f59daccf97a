import { type Context, holdsPeople, namesContext } from './context';
import { kindOf, type Subject, subjectOf } from './subject';
import type { Mention } from './terms';
import { wordSet } from './vocabulary/list';
import { QUALIFIERS } from './vocabulary/modifiers';
import { ORGANISATIONS, WHEREABOUTS } from './vocabulary/nouns';

/** Where a name is that of a cardholder, an account's holder or an addressee. */
const HELD_BY_NAME = wordSet('card address');
const MAIL = wordSet('email mail');
const LEDGERS = wordSet('gl ledger chart journal');
const BANKING = wordSet(
  'bank iban bic swift routing ifsc balance payment payout transfer deposit refund holder',
);
const BLOCKCHAIN = wordSet('block blockchain chain wallet gas nft decimals');

/** The noun of the column's own name that the term belongs to: `customer` in `customer_name`. */
function namedOwner({ term, before, after }: Mention, context: Context): Subject | undefined {
  const follower = after.findLast((word) => kindOf(word) === 'person');
  if (follower) return { noun: follower, kind: 'person' };
  const nouns = before.filter(
    (word, index) =>
      (!QUALIFIERS.has(word) || (term.class === 'person_name' && ORGANISATIONS.has(word))) &&
      !(index === 0 && namesContext(word, context)),
  );
  return subjectOf(nouns);
}

function isPerson(owner: Subject | undefined, context: Context): boolean {
  if (!owner) return holdsPeople(context);
  if (owner.noun === 'account') return context.words.has('bank');
  return owner.kind === 'person' || (owner.kind === 'perhaps-person' && holdsPeople(context));
}

function isPersonsName({ term }: Mention, owner: Subject | undefined, context: Context): boolean {
  const { kind } = owner ?? context.subject;
  if (term.phrase === 'full name' && ['unknown', 'perhaps-person'].includes(kind)) return true;
  if (term.phrase === 'full name' && !owner && context.terms.some((other) => other.class !== term.class))
    return true;
  if (owner) return isPerson(owner, context);
  return holdsPeople(context) || (HELD_BY_NAME.has(context.subject.noun) && context.parent !== undefined);
}

function isPersonsPosition(owner: Subject | undefined, context: Context): boolean {
  if (owner && (owner.kind === 'person' || WHEREABOUTS.has(owner.noun))) return true;
  if (owner && ['organisation', 'place', 'machine'].includes(owner.kind)) return false;
  for (let holder: Context | undefined = context; holder; holder = holder.parent) {
    if (['organisation', 'place', 'machine'].includes(holder.subject.kind)) return false;
    const aboutSomebody = holder.topic.some((word) => WHEREABOUTS.has(word) || kindOf(word) === 'person');
    if (aboutSomebody || holdsPeople(holder) || holder.words.has('ip')) return true;
  }
  return ['user', 'customer', 'member', 'driver', 'device'].some((word) => context.words.has(word));
}

function mentionsAny(context: Context, words: ReadonlySet<string>): boolean {
  return context.topic.some((word) => words.has(word)) || [...words].some((word) => context.words.has(word));
}

function belongsToPerson(mention: Mention, owner: Subject | undefined, context: Context): boolean {
  const { term } = mention;
  const { kind, noun } = owner ?? context.subject;
  if (term.class === 'geolocation') return isPersonsPosition(owner, context);
  if (term.strength === 'personal') {
    if (term.class === 'email') return !owner && context.topic.some((word) => MAIL.has(word));
    return term.class === 'person_name' ? isPersonsName(mention, owner, context) : isPerson(owner, context);
  }
  switch (term.phrase) {
    case 'address':
      return kind !== 'machine' && (kind === 'person' || !mentionsAny(context, BLOCKCHAIN));
    case 'token':
      return !mentionsAny(context, BLOCKCHAIN);
    case 'account number':
      return !context.topic.some((word) => LEDGERS.has(word)) && mentionsAny(context, BANKING);
    case 'family name':
      return kind !== 'thing' && kind !== 'machine';
    case 'tax id':
      return kind !== 'thing';
  }
  if (term.class === 'ip_address') return kind !== 'machine' || noun === 'token';
  if (term.class === 'demographic') {
    const isLookupTable =
      !context.parent && context.subject.noun === term.phrase && context.topic.length === 1;
    return (
      !isLookupTable && (kind !== 'thing' || context.terms.some((other) => other.class === 'birth_date'))
    );
  }
  return true;
}

/** Says whose the term is, and whether that makes it personal data. */
export function ownerOf(mention: Mention, context: Context): { noun: string; personal: boolean } {
  const owner = namedOwner(mention, context);
  return { noun: (owner ?? context.subject).noun, personal: belongsToPerson(mention, owner, context) };
}
