import type { BuiltInClass } from '../../classes';

/** The phrases of a class have commas between them; `a|b c` stands for `a c` and `b c`. */
export interface ClassTerms {
  /** Mean the class whatever follows, unless that is a known fact about it: `ssn_spouse`, not `ssn_status`. */
  readonly sure?: string;
  /** Mean the class when only qualifiers follow: `email_work`, not `email_campaign`. */
  readonly plain?: string;
  /** Mean the class only when they belong to a person: `name`, `latitude`. */
  readonly personal?: string;
  /** More words that may follow a term of this class. */
  readonly followers?: string;
  /** Words that, just before a term, give it another meaning. */
  readonly spoilers?: string;
  /** The column types that can hold it, beside STRING, BYTES and JSON. */
  readonly types?: string;
}

const WHOLE_NUMBERS = 'INT64 NUMERIC BIGNUMERIC';

export const TERMS: Readonly<Record<BuiltInClass, ClassTerms>> = {
  credential: {
    sure: `password hash|salt|answer, security|secret|challenge|recovery|hint answer, mot de passe`,
    plain: `password, secret, salt, token, jwt, otp, totp, credential, mnemonic, seed phrase, password hint,
      api|secret|private|access|auth|signing|encryption|session|activation|reset|recovery|consumer|otp|totp|mfa key,
      confirmation|verification|remember|login|password key, session|auth|login cookie, auth header,
      auth|access|reset|recovery|backup|verification|activation|otp|mfa|sms|login|factor code,
      pin hash|number, card|atm|login|security|access|transaction pin, pass hash|salt|word|phrase,
      smtp|db|ftp|login|mail|admin|encrypted|hash pass, reset|activation|remember|auth hash`,
    personal: 'pass, pin',
    followers: 'key salt confirm again reset seed',
    spoilers: `page next previous continuation cursor sync pagination idempotency lock input output prompt
      completion search word design base quote from to buy sell reward payment source boarding trade top`,
  },
  government_id: {
    sure: `ssn, social security, social|national insurance number, resident registration number,
      passport number|id, national id, driver license number|id, driver s license`,
    plain: `passport, driver license, tax|taxpayer|government|citizen|voter|alien|resident|state|personal id number,
      tax|taxpayer|government id, tax|national|personal identification, tax file number, national identity,
      id|identity card, id|identity|resident|nhs|medicare|medicaid|visa|dl|taxpayer|alien number, itin, nino,
      alien|foreigner registration, fiscal code, pan card`,
    personal: 'tin, sin, nin, pan, ss, tax|license|identification|social|document number, personal id|code',
    followers: 'number',
    types: WHOLE_NUMBERS,
  },
  payment_card: {
    sure: 'credit|debit|payment|bank card number, primary account number',
    plain: 'card|cc number, credit|debit card, card pan, cvv, cvc, card security|verification code|value',
    followers: 'number',
    spoilers: 'gift loyalty membership member library sim access rfid job report time punch insurance masked',
    types: WHOLE_NUMBERS,
  },
  bank_account: {
    sure: 'iban, bban, bank account number',
    plain: `bank|checking|saving|deposit|withdrawal|refund|payout|virtual account, account number, bank ac,
      bank card|number`,
    followers: 'number code',
    spoilers: 'gl ledger chart expense revenue aws cloud',
    types: WHOLE_NUMBERS,
  },
  email: {
    sure: 'email|mail address',
    plain: 'email, e mail, mail, reply to, email id, mailto, bcc',
    personal: 'to, from, cc, sent to|from, sender, recipient',
    followers: 'to from cc bcc reply electronico',
    spoilers: 'direct',
  },
  phone: {
    sure: 'phone|mobile|cell|fax|whatsapp number',
    plain:
      'phone, mobile, fax, pager, whatsapp, contact|sms|caller|calling|called|hp|ph|emergency number, caller id',
    personal: 'cell, hp, ph, contact, home|work|office number',
    followers: 'number day e direct to from middle end',
    types: WHOLE_NUMBERS,
  },
  person_name: {
    sure: 'first|last|middle|given|maiden|christian|sur name, name first|last|middle|given|family',
    plain: `family|real|birth name, middle|first|last initial, name on card|account, contact person, cardholder,
      card|account|policy holder, next of kin, emergency contact`,
    personal: 'name, full name, initial',
    followers: 'completo complet lengkap',
  },
  address: {
    sure: 'address line, street address|line|name|number',
    plain: `address, street, house|apartment|apt|flat number, po box, address street, road name address`,
    personal: 'apartment, residence',
    followers: 'detail line road',
    spoilers: 'wall',
  },
  birth_date: {
    sure: 'birth date, date birth, date of|de birth',
    plain: 'birth, year|day|month of birth',
    followers: 'date time day month year yr yyyy mm dd on at',
    spoilers: 'place country city state town lugar tempat lieu',
    types: `DATE DATETIME TIMESTAMP FLOAT64 ${WHOLE_NUMBERS}`,
  },
  geolocation: {
    personal: `latitude, longitude, coordinate, geolocation, gps, geohash, geo point|location|position|code,
      latitude long, location point, spatial location`,
    followers: 'x y degree deg e',
    types: 'FLOAT64 NUMERIC BIGNUMERIC INT64 GEOGRAPHY',
  },
  ip_address: {
    sure: 'ip address',
    plain: 'ip, remote|client|peer address, remote host, forwarded for',
    followers: 'v number from created login',
    spoilers: 'destination dest dst target private internal local static floating',
    types: WHOLE_NUMBERS,
  },
  demographic: {
    plain: `gender, sex, ethnicity, ethnic, religion, marital, nationality, sexual orientation, caste,
      civil status, estado civil, religious|political affiliation|belief|view`,
    personal: 'race',
    followers: 'code id type status name group identity origin description source concept at birth category',
    spoilers: 'target',
    types: 'INT64 NUMERIC',
  },
};
