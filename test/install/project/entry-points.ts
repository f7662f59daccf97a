import { WarehouseGuardrails } from 'cdktf-warehouse-guardrails';
import { analyzeQuery } from 'cdktf-warehouse-guardrails/sql';
import { Sandbox } from 'cdktf-warehouse-guardrails/testing';

console.log([WarehouseGuardrails, analyzeQuery, Sandbox].map(({ name }) => name).join());
