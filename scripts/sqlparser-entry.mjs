import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  initSync,
  parse_sql_to_json_string,
} from '../node_modules/@guanmingchiu/sqlparser-ts/wasm/sqlparser_rs_wasm.js';

initSync({ module: readFileSync(join(__dirname, 'parser.wasm')) });

export const parseToJson = parse_sql_to_json_string;
