import type { BuiltInClass } from '../classes';
import { type Context, holdsPairs, holdsPeople, mentionsAny, namesContext } from './context';
import { meaningOf } from './dictionary';
import { kindOf, type Subject, subjectOf } from './subject';
import type { Mention } from './terms';
import { QUALIFIERS } from './vocabulary/modifiers';
import { ORGANISATIONS, PEOPLE, ROLES, WHEREABOUTS } from './vocabulary/nouns';
import { SIGNS } from './vocabulary/signs';

/** A term in its place. */
export interface Setting extends Mention {
  readonly type: string;
  readonly context: Context;
  /** The noun of the column's own name that the term belongs to: `customer` in `customer_name`. */
  readonly owner: Subject | undefined;
  /** The owner or, without one, what the table or record is about. */
  readonly subject: Subject;
}

export function settingOf(mention: Mention, type: string, context: Context): Setting {
  const { term, before, after } = mention;
  const nouns = before.filter(
    (word, index) =>
      word !== term.phrase &&
      word !== 'coordinate' &&
      (!QUALIFIERS.has(word) || (term.class === 'person_name' && ORGANISATIONS.has(word))) &&
      !(index === 0 && namesContext(word, context)),
  );
  // In `nombre_cliente` and `name_of_customer`, the owner comes last.
  const owner = subjectOf(after.filter((word) => kindOf(word) === 'person')) ?? subjectOf(nouns);
  return { term, before, after, type, context, owner, subject: owner ?? context.subject };
}

function isPersons({ owner, before, context }: Setting): boolean {
  if (!owner) return holdsPeople(context);
  if (owner.kind === 'person') return true;
  if (owner.noun === 'account' || before.join(' ').endsWith('user agent')) return false;
  const hasContacts = context.contacts.has(before.join(' '));
  return owner.kind === 'perhaps-person'
    ? hasContacts || holdsPeople(context)
    : owner.kind === 'unknown' && hasContacts;
}

function isPersonsName(setting: Setting): boolean {
  const { term, owner, subject, context } = setting;
  if (term.phrase === 'full name') {
    return (
      ['person', 'perhaps-person', 'unknown'].includes(subject.kind) || (!owner && context.contacts.size > 0)
    );
  }
  // Beside a first and a last name, `user_name` is a login.
  if (setting.before.at(-1) === 'user') return !context.phrases.has('last name');
  if (!owner && holdsPairs(context) && context.contacts.size === 0) return false;
  if (!owner && ['from', 'to'].includes(subject.noun))
    return !!context.parent && context.names.has('address');
  if (!owner && subject.noun === 'card') return mentionsAny(context, SIGNS.cards);
  if (!owner && subject.noun === 'address') return !!context.parent || context.classes.has('phone');
  // The name on a bank account or a card is its holder's.
  if (owner?.noun === 'account' && context.classes.has('bank_account'))
    return mentionsAny(context, SIGNS.banking);
  if (
    !owner &&
    context.classes.has('payment_card') &&
    context.nameCount === 1 &&
    !context.classes.has('person_name')
  )
    return true;
  // People have names, so their table's only name is theirs, whatever unknown word comes before it.
  if (owner && !meaningOf(owner.noun) && context.nameCount === 1 && holdsPeople(context)) return true;
  return isPersons(setting);
}

function isImpersonalPlace({ kind }: Subject): boolean {
  return kind === 'organisation' || kind === 'place' || kind === 'machine';
}

function isPersonsPosition({ term, before, type, owner, context }: Setting): boolean {
  if (['location', 'position', 'point', 'geom'].includes(term.phrase) && type !== 'GEOGRAPHY') return false;
  if (['long', 'lot'].includes(term.phrase) && !context.phrases.has('latitude')) return false;
  if (owner?.kind === 'person') return true;
  if (owner && isImpersonalPlace(owner)) return false;
  let somebodys = before.some((word) => WHEREABOUTS.has(word));
  for (let holder: Context | undefined = context; holder; holder = holder.parent) {
    if (holdsPeople(holder)) return true;
    if (isImpersonalPlace(holder.subject)) return false;
    somebodys ||= holder.topic.some((word) => WHEREABOUTS.has(word) || kindOf(word) === 'person');
    somebodys ||= mentionsAny(holder, SIGNS.travellers);
  }
  return somebodys;
}

function isEmail({ term, before, owner, context }: Setting): boolean {
  // `send_invoice_emails` is a switch, and `send_to_email` is not.
  if (before[0] === 'send' && !before.some((word) => word === 'to' || PEOPLE.has(word))) return false;
  if (term.strength !== 'contextual') return true;
  const aboutMail = context.topic.includes('email') || context.topic.includes('mail');
  switch (term.phrase) {
    case 'mail address':
      return !context.names.has('mail city');
    case 'email id':
      return (
        !aboutMail && !context.classes.has('email') && (holdsPeople(context) || context.classes.has('phone'))
      );
    default:
      return (
        !owner &&
        (aboutMail || context.names.has('bcc') || (context.names.has('subject') && context.names.has('cc')))
      );
  }
}

function isPhone(setting: Setting): boolean {
  const { term, type, owner, context } = setting;
  if (/^(to|from|caller|callee|sender|recipient)\b/.test(term.phrase) && term.strength === 'contextual') {
    const aboutCalls = mentionsAny(context, SIGNS.calls);
    return !owner && (aboutCalls || (context.subject.noun === 'message' && context.words.has('segment')));
  }
  // As a number, `mobile` is more often a switch and `hp` a score.
  if (term.phrase === 'hp') return type === 'STRING';
  if (type !== 'STRING' && term.phrase === 'mobile') return setting.subject.kind === 'person';
  return term.strength !== 'contextual' || isPersons(setting);
}

function isPostalAddress({ term, type, owner, subject, context }: Setting): boolean {
  // As a number, `address` is a key to another table, but `house_number` is still what it says.
  if (['INT64', 'NUMERIC', 'BIGNUMERIC'].includes(type) && !term.phrase.endsWith(' number')) return false;
  if (term.phrase === 'add' && owner) return false;
  if (term.strength === 'contextual') return (!owner || ROLES.has(owner.noun)) && context.words.has('city');
  if (term.phrase !== 'address' || subject.kind === 'person' || context.words.has('city')) return true;
  return subject.kind !== 'machine' && !mentionsAny(context, SIGNS.blockchain);
}

function isCredential(setting: Setting): boolean {
  const { term, context } = setting;
  if (term.phrase === 'token') return !mentionsAny(context, SIGNS.blockchain) || context.words.has('user');
  if (term.phrase === 'auth code') return !mentionsAny(context, SIGNS.payments);
  if (term.phrase === 'answer') {
    const guardsAccount = context.subject.kind === 'person' && context.phrases.has('password');
    return guardsAccount && context.words.has('question');
  }
  if (term.phrase === 'hash')
    return !setting.owner && context.subject.kind === 'person' && context.phrases.has('salt');
  return term.strength !== 'contextual' || isPersons(setting);
}

function isBankAccount({ term, type, before, after, context }: Setting): boolean {
  if (term.phrase === 'account') {
    const besideBank = ['bank', 'bank name', 'bank code'].some((bank) =>
      context.names.has([...before, bank].join(' ')),
    );
    return besideBank && type === 'STRING' && after.length === 0 && !context.classes.has('bank_account');
  }
  return (
    term.phrase !== 'account number' ||
    mentionsAny(context, SIGNS.banking) ||
    !mentionsAny(context, SIGNS.bookkeeping)
  );
}

function isDemographic(setting: Setting): boolean {
  const { term, type, subject, context } = setting;
  if (type === 'BOOL' && (subject.kind !== 'person' || setting.after.length > 0)) return false;
  if (term.strength === 'contextual') return context.classes.has('demographic') || isPersons(setting);
  const isLookupTable =
    !context.parent && context.topic.every((word) => term.phrase === word || term.followers.has(word));
  if (isLookupTable && context.topic.length > 0) return false;
  return (
    subject.kind !== 'thing' || context.classes.has('birth_date') || mentionsAny(context, SIGNS.profiles)
  );
}

const CONDITIONS: Readonly<Record<BuiltInClass, (setting: Setting) => boolean>> = {
  credential: isCredential,
  government_id: (setting) =>
    setting.term.strength === 'contextual'
      ? isPersons(setting)
      : setting.term.phrase !== 'tax id' || (setting.type === 'STRING' && setting.subject.kind !== 'thing'),
  payment_card: () => true,
  bank_account: isBankAccount,
  email: isEmail,
  phone: isPhone,
  person_name: (setting) =>
    setting.term.strength === 'contextual'
      ? isPersonsName(setting)
      : setting.term.phrase !== 'family name' || setting.subject.kind !== 'thing',
  address: isPostalAddress,
  birth_date: () => true,
  geolocation: isPersonsPosition,
  ip_address: ({ term, subject, context }) =>
    term.strength === 'contextual'
      ? mentionsAny(context, SIGNS.connections) && !context.words.has('city')
      : subject.kind !== 'machine' || subject.noun === 'token',
  demographic: isDemographic,
};

/** Whether a term means personal data where it stands: whose it is, and what the columns beside it say. */
export function isPersonal(setting: Setting): boolean {
  return CONDITIONS[setting.term.class](setting);
}
