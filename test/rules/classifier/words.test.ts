import { expand, mentionsIn } from '../../../src/rules/classifier/terms';
import { ABBREVIATIONS } from '../../../src/rules/classifier/vocabulary/abbreviations';
import { HANGUL, ROMANISED_KOREAN } from '../../../src/rules/classifier/vocabulary/korean';
import { OTHER_LANGUAGES } from '../../../src/rules/classifier/vocabulary/languages';
import { wordSet } from '../../../src/rules/classifier/vocabulary/list';
import { TERMS } from '../../../src/rules/classifier/vocabulary/terms';
import { wordsOf } from '../../../src/rules/classifier/words';

test.each([
  'customer_phone_number',
  'customerPhoneNumber2',
  'CUSTOMER PHONE-NUMBER',
  'customerphonenumbers',
  'CUST_TELNO',
  'custtelno',
  '고객전화번호',
  '고객전화번호'.normalize('NFD'),
  '顧客電話番号',
  'ＣＵＳＴ＿ＴＥＬＮＯ',
])('%s reads as customer, phone, number', (name) => {
  expect(wordsOf(name)).toEqual(['customer', 'phone', 'number']);
});

test.each([
  ['clientIPAddress', 'client ip address'],
  ['IPv4', 'ip'],
  ['allowedIPs', 'allowed ip'],
  ['Teléfono', 'phone'],
  ['zorbemail', 'zorb email'],
  ['utel', 'u phone'],
  ['zorbaddr', 'zorb address'],
  ['GRDN_NM', 'guardian name'],
  ['strt', 'strt'],
  ['수령인ID', 'contact person id'],
])('%s reads as %s', (name, words) => {
  expect(wordsOf(name).join(' ')).toBe(words);
});

test.each([
  'hotel',
  'relationship',
  'essex',
  'platform',
  'microphone',
  'adobe',
  'grace',
  'hostel',
  'vip',
  'cancel',
  'flip',
])('the word %s is not split for the term inside it', (word) => {
  expect(wordsOf(word)).toEqual([word]);
});

test('every spelling in a glossary reads as its entry says, so none shadows another', () => {
  const shadowed = [ABBREVIATIONS, HANGUL, ROMANISED_KOREAN, OTHER_LANGUAGES]
    .flatMap(Object.entries)
    .flatMap(([english, list]) => [...wordSet(list)].filter((word) => wordsOf(word).join(' ') !== english));
  expect(shadowed).toEqual([]);
});

test('every term is found in a name that spells it out', () => {
  const unreachable = Object.values(TERMS)
    .flatMap(({ sure, plain, contextual }) => [sure, plain, contextual])
    .flatMap((patterns) => patterns?.split(',').flatMap(expand) ?? [])
    .filter((phrase) => !mentionsIn(wordsOf(phrase)).some(({ term }) => term.phrase === phrase));
  expect(unreachable).toEqual([]);
});
