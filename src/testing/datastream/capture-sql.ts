/**
 * Stands in for logical decoding. Row triggers see what it sees: committed row changes, and nothing for DDL,
 * a table rewrite or TRUNCATE. The tables are unlogged, so a catalog of replicable tables leaves them out.
 */
export const CAPTURE_SQL = `
SET TimeZone = 'UTC';
CREATE ROLE sandbox_reader IN ROLE pg_read_all_data;
CREATE SCHEMA sandbox_cdc;
CREATE UNLOGGED TABLE sandbox_cdc.changes (n bigserial, source oid, type text, row_values jsonb);

CREATE FUNCTION sandbox_cdc.texts(r jsonb) RETURNS jsonb LANGUAGE sql
RETURN (SELECT jsonb_object_agg(key, value::text) FROM jsonb_each(r));

CREATE FUNCTION sandbox_cdc.key_of(source oid) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(
  SELECT a.attname::text FROM pg_constraint k JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey)
  WHERE k.conrelid = source AND k.contype = 'p' ORDER BY array_position(k.conkey, a.attnum));

CREATE FUNCTION sandbox_cdc.shape(source oid) RETURNS json LANGUAGE sql STABLE
RETURN (
  SELECT json_build_object('schema', n.nspname, 'table', c.relname, 'primaryKey', sandbox_cdc.key_of(c.oid), 'columns', ARRAY(
    SELECT json_build_object('name', a.attname, 'type', coalesce(base.typname, t.typname))
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
    WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum))
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = source);

CREATE FUNCTION sandbox_cdc.rows_of(source oid) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT sandbox_cdc.texts(to_jsonb(t.*)) FROM ONLY %s t', source::regclass);
END $$;

CREATE FUNCTION sandbox_cdc.capture() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  IF TG_OP = 'DELETE' OR TG_OP = 'UPDATE' AND EXISTS (
    SELECT FROM unnest(sandbox_cdc.key_of(TG_RELID)) k WHERE to_jsonb(OLD) -> k <> to_jsonb(NEW) -> k
  ) THEN
    INSERT INTO sandbox_cdc.changes (source, type, row_values)
    VALUES (TG_RELID, replace(TG_OP, 'UPDATE', 'UPDATE-DELETE'), sandbox_cdc.texts(to_jsonb(OLD)));
  END IF;
  IF TG_OP <> 'DELETE' THEN
    INSERT INTO sandbox_cdc.changes (source, type, row_values)
    VALUES (TG_RELID, replace(TG_OP, 'UPDATE', 'UPDATE-INSERT'), sandbox_cdc.texts(to_jsonb(NEW)));
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION sandbox_cdc.watch_new_tables() RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  found_table oid;
BEGIN
  FOR found_table IN
    SELECT oid FROM pg_class WHERE relkind = 'r' AND relpersistence = 'p' AND oid >= 16384
    EXCEPT SELECT tgrelid FROM pg_trigger WHERE tgname = 'sandbox_cdc' ORDER BY 1
  LOOP
    EXECUTE format(
      'CREATE TRIGGER sandbox_cdc AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW EXECUTE FUNCTION sandbox_cdc.capture();
       ALTER TABLE %1$s ENABLE ALWAYS TRIGGER sandbox_cdc', found_table::regclass);
    INSERT INTO sandbox_cdc.changes (source) VALUES (found_table);
    INSERT INTO sandbox_cdc.changes (source, type, row_values)
    SELECT found_table, 'INSERT', r FROM sandbox_cdc.rows_of(found_table) r;
  END LOOP;
END $$;
`;

export const TAKE_CHANGES_SQL = `
WITH taken AS (DELETE FROM sandbox_cdc.changes RETURNING *)
SELECT sandbox_cdc.shape(source) AS shape,
  coalesce(json_agg(json_build_object('type', type, 'values', row_values) ORDER BY n) FILTER (WHERE type IS NOT NULL), '[]') AS changes
FROM taken WHERE source IN (SELECT oid FROM pg_class) GROUP BY source ORDER BY min(n)`;

export const SNAPSHOT_SQL = `
SELECT sandbox_cdc.shape(source) AS shape,
  (SELECT coalesce(json_agg(json_build_object('type', 'INSERT', 'values', r)), '[]') FROM sandbox_cdc.rows_of(source) r) AS changes
FROM (SELECT to_regclass(format('%I.%I', $1::text, $2::text))::oid AS source) named WHERE source IS NOT NULL`;
