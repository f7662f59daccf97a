import fc from 'fast-check';
import { classifyColumns } from '../../../src/rules/classifier';

/** Columns are written `path` or `path:TYPE`, with spaces between them. All names here are made up. */
function columnsOf(list: string) {
  return list.split(/\s+/).map((column) => {
    const [path, type = 'STRING'] = column.split(':');
    return { path, type };
  });
}

/** The class of the first column; the others are there as context. */
function classOfFirst(table: string, list: string) {
  return classifyColumns(table, columnsOf(list))[0].class;
}

function each(lists: Record<string, string>) {
  return Object.entries(lists).flatMap(([name, list]) => list.split(/\s+/).map((column) => [column, name]));
}

describe('a name that needs no context', () => {
  test.each(
    each({
      email: 'email E_MAIL workEmail2 emailaddress contact_email_hash EML_ADDR 이메일주소 correo_electronico',
      phone:
        'phone mobile_no:INT64 faxNumber home_tel MBL_TELNO rcvr_hp 휴대폰번호 비상연락처 telefono_cliente',
      person_name: `first_name LASTNAME surname cust_nm recipientName name_on_card created_by_name 성명 예금주
        피해자명 nombre_cliente Vorname`,
      address: 'address addr2 billing_street address_line_1 ship_to_address DTL_ADRES 도로명주소 배송지',
      birth_date: 'dob:DATE date_of_birth:DATE birthYear:INT64 BRTHDY 생년월일 fecha_de_nacimiento:DATE',
      government_id: 'ssn spouse_ssn passportNo drivers_license_number national_id jumin_no 주민등록번호 cpf',
      payment_card: 'card_number ccNum cvv credit_card_no:INT64 카드번호',
      bank_account: 'iban bank_account_number refund_acct ACNUT_NO 환불계좌번호',
      ip_address: 'ip last_login_ip remote_addr x_forwarded_for ipv6:BYTES 접속아이피',
      geolocation: 'pickup_lat:FLOAT64 home_longitude:NUMERIC driver_location:GEOGRAPHY',
      credential: 'password pwd_hash:BYTES refreshToken client_secret api_key otp security_answer 비밀번호',
      demographic: 'gender sex_cd marital_status ethnicity religion SEXDSTN_CODE 성별',
    }),
  )('%s is %s', (column, expected) => {
    expect(classOfFirst('extract', column)).toBe(expected);
  });
});

describe('a look-alike', () => {
  test.each(
    each({
      'a switch': 'email_verified has_phone is_mobile show_address phone:BOOL email_yn 이메일수신여부',
      'a measure': 'email_count num_phones:INT64 max_tokens password_length email:INT64',
      'a time': 'password_changed_at token_expiry email_sent:TIMESTAMP 비밀번호변경일시',
      'a key or a kind':
        'address_id phone_type email_template_id card_brand ip_country birth_place country_of_birth',
      "a thing's name": 'product_name fileName hostname company_name 상품명 설명 nombre_producto',
      'another sense': `mac_address wallet_address server_ip next_page_token gift_card_number gl_account_number
        public_key 홈페이지주소`,
      'part of a word': 'hotel shipping zipper unisex template automobile',
      'a name from JavaScript': 'constructor __proto__ toString',
    }),
  )('%s is not personal: it is %s', (column) => {
    expect(classOfFirst('users', column)).toBeUndefined();
  });
});

describe('context', () => {
  test.each([
    ['dim_customers_v2', 'name', 'person_name'],
    ['회원정보', '이름', 'person_name'],
    ['customer_groups', 'name', undefined],
    ['suppliers', 'name email', undefined],
    ['zorbs', 'name birthday:DATE', 'person_name'],
    ['zorbs', 'name colour', undefined],
    ['bookings', 'name phone', 'person_name'],
    ['orders', 'name email buyer_first_name', undefined],
    ['students', 'stn_name', 'person_name'],
    ['shifts', 'standby_name standby_phone', 'person_name'],
    ['shifts', 'depot_name depot_phone', undefined],
    ['users', 'user_name last_name', undefined],
    ['repositories', 'full_name', undefined],
    ['patients', 'first last', 'person_name'],
    ['rides', 'lat:FLOAT64', 'geolocation'],
    ['airports', 'lat:FLOAT64', undefined],
    ['users', 'long:FLOAT64 lat:FLOAT64', 'geolocation'],
    ['users', 'long:FLOAT64', undefined],
    ['products', 'gender', undefined],
    ['genders', 'gender_name', undefined],
    ['results', 'race', undefined],
    ['surveys', 'race gender', 'demographic'],
    ['phone_numbers', 'value', 'phone'],
    ['user_emails', 'address', 'email'],
    ['credit_cards', 'number', 'payment_card'],
    ['invoices', 'number', undefined],
    ['verification_codes', 'code', 'credential'],
    ['discount_codes', 'code', undefined],
    ['sent_emails', 'to', 'email'],
    ['outbox_mail', 'recipient_address', 'email'],
    ['parcels', 'recipient_address', 'address'],
    ['zorbs', 'name password comment host', undefined],
    ['calls', 'to', 'phone'],
    ['periods', 'to', undefined],
    ['servers', 'address', undefined],
    ['transfers', 'from_address gas_price', undefined],
    ['connections', 'client_address port', 'ip_address'],
    ['clients', 'client_address client_city', 'address'],
    ['chart_of_accounts', 'account_number', undefined],
    ['payments', 'authorization_code', undefined],
    ['events', 'buyer.name.first', 'person_name'],
    ['events', 'item.name', undefined],
    ['users', 'company.name', undefined],
    ['orders', 'shipping.address.line1', 'address'],
    ['orders', 'shipping.address.country', undefined],
    ['contacts', 'properties.email.value', 'email'],
    ['contacts', 'phones.type', undefined],
    ['users', 'dob.year:INT64', 'birth_date'],
    ['stores', 'address.geo.lat:FLOAT64', undefined],
  ])('in %s, the first of (%s) is %s', (table, columns, expected) => {
    expect(classOfFirst(table, columns)).toBe(expected);
  });
});

describe('the columns beside a name', () => {
  test.each([
    ['make a bare role a name', 'parcels', 'receiver receiver_phone', 'person_name'],
    [
      'leave a role alone when its name is elsewhere',
      'parcels',
      'receiver receiver_phone receiver_name',
      undefined,
    ],
    ['leave a key to a customer alone', 'invoices', 'customer customer_email', undefined],
    ['show a name to be the label of a value', 'contacts', 'fields.name fields.value', undefined],
    ['keep a labelled value from reading as its table', 'contacts', 'fields.value fields.name', undefined],
    ['show "is" to be a prefix', 'item_scores', 'is_ip is_name is_score is_time', 'ip_address'],
    ['leave "is" a switch among switches', 'checks', 'is_email is_phone is_active', undefined],
    ['make an answer a credential', 'members', 'answer question password', 'credential'],
    ['leave the answer to a quiz alone', 'students', 'answer question', undefined],
    ['make the name on a signed reply personal', 'replies', 'name password body', 'person_name'],
    ['show an agent to be a program', 'scans', 'agent_name agent_version', undefined],
    ['leave an agent a person', 'chats', 'agent_name rating', 'person_name'],
    ['show an account to be in a ledger', 'accounts', 'account_number parent_id', undefined],
    ['make a sender record a person', 'tickets', 'from.name from.address', 'person_name'],
  ])('%s', (_, table, columns, expected) => {
    expect(classOfFirst(table, columns)).toBe(expected);
  });
});

test.each([
  ['send_receipt_emails', undefined],
  ['send_to_email', 'email'],
  ['unsubscribed_from_email', undefined],
  ['billing_account_number', undefined],
  ['house_no:INT64', 'address'],
  ['address:INT64', undefined],
  ['password_history_2', 'credential'],
  ['federaltaxid', 'government_id'],
  ['이름_이름', 'person_name'],
  ['gender:BOOL', 'demographic'],
  ['gender_code:BOOL', undefined],
  ['card_no_encpt_vl', 'payment_card'],
  ['dpsown_nm', 'person_name'],
  ['BSNS_YMD', undefined],
  ['출생년도:INT64', 'birth_date'],
  ['객실명', undefined],
  ['속성명', undefined],
  ['previous_password', 'credential'],
  ['결제비밀번호', 'credential'],
  ['previous_page_token', undefined],
  ['social_security_wages:NUMERIC', undefined],
  ['bank_account:INT64', undefined],
  ['receive_phone', 'phone'],
  ['mobile.dial_number', 'phone'],
])('among users, %s has the class %s', (column, expected) => {
  expect(classOfFirst('users', column)).toBe(expected);
});

describe('a name with words that no list holds', () => {
  test.each([
    ['members', 'phone_abroad', 'phone'],
    ['parcels', 'addr_etc', 'address'],
    ['parcels', 'address_requirements', undefined],
    ['members', 'phone_carrier', undefined],
    ['members', 'phone_ported', undefined],
    ['members', 'phone_abroad:INT64', undefined],
    ['members', 'email_cadence', undefined],
    ['members', 'zorb_name', 'person_name'],
    ['members', 'zorb_name last_name', undefined],
    ['members', 'nick_name', undefined],
    ['zorbs', 'name age:INT64', 'person_name'],
    ['zorbs', 'name max_age:INT64', undefined],
    ['contacts', 'phone.dial_number', 'phone'],
    ['contacts', 'phone.country_number', undefined],
    ['members', 'name_ar', 'person_name'],
    ['members', 'name_slug', undefined],
    ['zorbusers', 'name', 'person_name'],
    ['patient_zorbs', 'name phone', 'person_name'],
    ['zorbs', 'name password', 'person_name'],
    ['zorbs', 'name password host', undefined],
    ['zorbs', 'name card_number', 'person_name'],
    ['zorbs', 'account_name iban', 'person_name'],
    ['zorbs', 'account_name account_number', undefined],
    ['reports', 'dclr_nm', 'person_name'],
    ['reports', 'snsr_nm', undefined],
    ['loans', '대여자', 'person_name'],
    ['loans', '대출이자', undefined],
    ['loans', '자재명', undefined],
  ])('in %s, the first of (%s) is %s', (table, columns, expected) => {
    expect(classOfFirst(table, columns)).toBe(expected);
  });
});

describe('a name that is personal in one table only', () => {
  test.each([
    ['sent_emails', 'from_name', 'periods', 'person_name'],
    ['sms_log', 'destination_number', 'routes', 'phone'],
    ['reviews', 'name', 'plans', 'person_name'],
    ['members', 'gen', 'pokemon', 'demographic'],
    ['members', 'is_married:BOOL', 'tax_tables', 'demographic'],
    ['members', 'reg_no', 'students', 'government_id'],
    ['identity_documents', 'document_number', 'invoices', 'government_id'],
    ['auth_codes', 'code', 'coupons', 'credential'],
    ['members', 'gps_position', 'stores', 'geolocation'],
  ])('in %s, %s is personal, and in %s it is not', (table, column, otherTable, expected) => {
    expect(classOfFirst(table, column)).toBe(expected);
    expect(classOfFirst(otherTable, column)).toBeUndefined();
  });
});

describe('a name that is personal beside one column only', () => {
  test.each([
    ['members', 'add1', 'zip', 'address'],
    ['members', 'la:FLOAT64', 'lo:FLOAT64', 'geolocation'],
    ['zorbs', 'contact', 'last_name', 'phone'],
    ['zorbs', 'pan', 'cvv', 'payment_card'],
    ['zorbs', 'bank_no', 'bank_name', 'bank_account'],
    ['posts', 'name content', 'password', 'person_name'],
  ])('in %s, the first of (%s) is personal beside %s', (table, columns, neighbour, expected) => {
    expect(classOfFirst(table, `${columns} ${neighbour}`)).toBe(expected);
    expect(classOfFirst(table, columns)).toBeUndefined();
  });
});

describe('a bare noun', () => {
  test.each([
    ['attending_physician', 'person_name'],
    ['guardian', 'person_name'],
    ['guardian:INT64', undefined],
    ['guardian guardian_name', undefined],
    ['is_manager', undefined],
    ['price_per_person', undefined],
    ['patient', undefined],
    ['recipient street', 'person_name'],
    ['payer_first payer_last', 'person_name'],
    ['seen_first seen_last', undefined],
    ['account bank_name', 'bank_account'],
    ['account', undefined],
  ])('first of (%s) is %s', (columns, expected) => {
    expect(classOfFirst('extract', columns)).toBe(expected);
  });
});

test('each verdict says what decided it', () => {
  const verdicts = classifyColumns('users', columnsOf('name email_domain email:BOOL plan_name total'));
  expect(verdicts.map(({ reason }) => reason)).toEqual([
    'the name says "name", and it is about "user"',
    'the name says "email", but "domain" follows it',
    'the name says "email", but a column of type BOOL does not hold one',
    'the name says "name", but it is about "plan", with no sign of a person',
    'no word of the name points to personal data',
  ]);
});

test('10,000 columns at depth 15 are each judged', () => {
  const columns = Array.from({ length: 10_000 }, (_, index) => ({
    path: `r${index % 100}.${'inner.'.repeat(13)}${index % 2 ? 'email' : 'total'}_${index}`,
    type: 'STRING',
  }));
  expect(classifyColumns('wide', columns).filter((verdict) => verdict.class === 'email')).toHaveLength(5000);
});

test('the order of columns changes no verdict', () => {
  const word = fc.constantFrom(...'name email phone user zq lat long first city to number order'.split(' '));
  const path = fc.tuple(word, fc.constantFrom('_', '.'), word).map((parts) => parts.join(''));
  const paths = fc.uniqueArray(fc.oneof(word, path), { maxLength: 12 });
  const property = fc.property(word, paths, (table, names) => {
    const columns = names.map((name) => ({ path: name, type: 'STRING' }));
    expect(classifyColumns(table, columns.toReversed())).toEqual(
      classifyColumns(table, columns).toReversed(),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any text gets a verdict with a reason', () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom('.', 'name', '명')),
  });
  const property = fc.property(text, text, (table, path) => {
    expect(classifyColumns(table, [{ path, type: 'STRING' }])[0].reason).not.toBe('');
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
