/** Words in the names of a table and its columns that show what field it comes from. */
export const SIGNS = {
  banking: ['bank', 'iban', 'routing'],
  blockchain: ['blockchain', 'chain', 'wallet', 'gas', 'nft', 'decimals'],
  bookkeeping: ['gl', 'ledger', 'chart', 'journal', 'invoice', 'territory', 'vendor', 'company', 'industry'],
  business: ['website', 'industry'],
  calls: ['call', 'sms', 'mms'],
  cards: ['credit', 'payment', 'cc', 'cvv', 'cvc', 'exp', 'expiry', 'expiration'],
  connections: ['port', 'session', 'request', 'connection', 'protocol', 'agent', 'log'],
  payments: ['payment', 'transaction', 'amount', 'card'],
  profiles: ['user', 'age'],
  servers: ['host', 'hostname', 'port', 'url', 'server', 'database', 'driver'],
  travellers: ['user', 'customer', 'member', 'driver', 'rider', 'employee', 'device', 'ip'],
} as const;
