import { wordSet } from './list';

/** Words in the names of a table and its columns that show what field it comes from. */
export const SIGNS = {
  banking: wordSet('bank iban routing'),
  blockchain: wordSet('blockchain chain wallet gas nft decimals'),
  bookkeeping: wordSet(
    'gl ledger chart journal invoice territory vendor company industry income expense subsidiary parent',
  ),
  business: wordSet('website industry'),
  calls: wordSet('call sms mms'),
  cards: wordSet('credit payment cc cvv cvc exp expiry expiration'),
  connections: wordSet('port session request connection protocol agent log'),
  identification: wordSet('id identity identification kyc passport'),
  localities: wordSet('city zip postcode postal'),
  payments: wordSet('payment transaction amount card'),
  profiles: wordSet('user age'),
  servers: wordSet('host hostname port url server database driver'),
  software: wordSet('version host hostname os model browser prompt tool'),
  travellers: wordSet('user customer member driver rider employee device ip person patient student courier'),
  writing: wordSet('content comment message'),
};
