// The schema, as the steps that build it. A released step is never edited: a change is a new step.

type Engine = "sqlite" | "postgres";

/** Gives the SQL that takes a database from one version to the next. */
export type Migration = (engine: Engine) => string;

/** Text that sorts by its bytes, whatever the database's locale. */
const KEY = { sqlite: "text", postgres: 'text COLLATE "C"' };

const tasks: Migration = (engine) => `
  CREATE TABLE a2a_tasks (
    id ${KEY[engine]} PRIMARY KEY,
    scope ${KEY[engine]} NOT NULL,
    context ${KEY[engine]} NOT NULL,
    state text NOT NULL,
    updated_at bigint NOT NULL,
    length integer NOT NULL,
    writer ${KEY[engine]} NOT NULL,
    listening integer NOT NULL,
    revision integer NOT NULL DEFAULT 0,
    names text NOT NULL
  );
  CREATE INDEX a2a_tasks_by_scope ON a2a_tasks (scope, updated_at, id);
  CREATE INDEX a2a_tasks_by_state ON a2a_tasks (scope, state, updated_at, id);
  CREATE INDEX a2a_tasks_by_context ON a2a_tasks (context, updated_at, id);
  CREATE INDEX a2a_tasks_by_writer ON a2a_tasks (writer) WHERE writer <> '';

  CREATE TABLE a2a_events (
    task_id ${KEY[engine]} NOT NULL,
    number integer NOT NULL,
    artifact integer NOT NULL,
    size integer NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (task_id, number)
  );

  -- A list's total is a sum over these few rows. A part on its own may be negative.
  CREATE TABLE a2a_counts (
    scope ${KEY[engine]} NOT NULL,
    state text NOT NULL,
    part integer NOT NULL,
    tasks bigint NOT NULL,
    PRIMARY KEY (scope, state, part)
  );

  -- "wanted" follows the length of the task's log, so that the webhooks that are behind have an index.
  CREATE TABLE a2a_webhooks (
    task_id ${KEY[engine]} NOT NULL,
    id ${KEY[engine]} NOT NULL,
    delivered integer NOT NULL,
    wanted integer NOT NULL,
    failures integer NOT NULL DEFAULT 0,
    claim text NOT NULL DEFAULT '',
    due_at bigint NOT NULL,
    version text NOT NULL,
    origin ${KEY[engine]} NOT NULL,
    config text NOT NULL,
    PRIMARY KEY (task_id, id)
  );
  CREATE INDEX a2a_webhooks_behind ON a2a_webhooks (due_at) WHERE delivered < wanted;
  CREATE INDEX a2a_webhooks_by_origin ON a2a_webhooks (origin, due_at) WHERE delivered < wanted;

  CREATE TABLE a2a_instances (id ${KEY[engine]} PRIMARY KEY, expires_at bigint NOT NULL);
  ${TASK_TRIGGERS[engine]}
  ${engine === "postgres" ? OTHER_WEBHOOKS : ""}`;

export const otherWebhooks = (task: string, webhook: string): string =>
  `(SELECT count(*) FROM a2a_webhooks w WHERE w.task_id = ${task} AND w.id <> ${webhook})`;

/** A function's query sees what was committed while it waited for the lock. The statement that calls it does not. */
const OTHER_WEBHOOKS = `
  CREATE FUNCTION a2a_other_webhooks(task text, webhook text) RETURNS bigint LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock('a2a_webhooks'::regclass::oid::integer, hashtext(task));
    RETURN ${otherWebhooks('task COLLATE "C"', 'webhook COLLATE "C"')};
  END $$;`;

const count = (rows: string): string => `
  INSERT INTO a2a_counts ${rows}
  ON CONFLICT (scope, state, part) DO UPDATE SET tasks = a2a_counts.tasks + excluded.tasks;`;

const TASK_TRIGGERS = {
  sqlite: `
    CREATE TRIGGER a2a_created AFTER INSERT ON a2a_tasks BEGIN ${count("VALUES (new.scope, new.state, 0, 1)")} END;
    CREATE TRIGGER a2a_moved AFTER UPDATE ON a2a_tasks WHEN new.state <> old.state BEGIN
      ${count("VALUES (old.scope, old.state, 0, -1), (new.scope, new.state, 0, 1)")}
    END;
    CREATE TRIGGER a2a_grown AFTER UPDATE ON a2a_tasks BEGIN
      UPDATE a2a_webhooks SET wanted = new.length WHERE task_id = new.id;
    END;
    CREATE TRIGGER a2a_deleted AFTER DELETE ON a2a_tasks BEGIN
      ${count("VALUES (old.scope, old.state, 0, -1)")}
      DELETE FROM a2a_events WHERE task_id = old.id;
      DELETE FROM a2a_webhooks WHERE task_id = old.id;
    END;`,
  postgres: `
    CREATE FUNCTION a2a_follow_tasks() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE free integer := 0;
    BEGIN
      -- Each transaction counts in a part that no other is using, so instances never wait for each other here.
      WHILE NOT pg_try_advisory_xact_lock(TG_RELID::integer, free) LOOP free := free + 1; END LOOP;
      IF TG_OP = 'INSERT' THEN
        ${count("SELECT scope, state, free, count(*) FROM later GROUP BY 1, 2")}
      ELSIF TG_OP = 'UPDATE' THEN
        ${count(`SELECT scope, state, free, sum(step)
          FROM (SELECT scope, state, 1 AS step FROM later UNION ALL SELECT scope, state, -1 FROM earlier) moves
          GROUP BY 1, 2 HAVING sum(step) <> 0`)}
        UPDATE a2a_webhooks w SET wanted = (SELECT length FROM a2a_tasks WHERE id = w.task_id)
        WHERE task_id = ANY (ARRAY(SELECT id FROM later));
      ELSE
        ${count("SELECT scope, state, free, -count(*) FROM earlier GROUP BY 1, 2")}
        DELETE FROM a2a_events WHERE task_id = ANY (ARRAY(SELECT id FROM earlier));
        DELETE FROM a2a_webhooks WHERE task_id = ANY (ARRAY(SELECT id FROM earlier));
      END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER a2a_created AFTER INSERT ON a2a_tasks REFERENCING NEW TABLE AS later
      EXECUTE FUNCTION a2a_follow_tasks();
    CREATE TRIGGER a2a_changed AFTER UPDATE ON a2a_tasks REFERENCING OLD TABLE AS earlier NEW TABLE AS later
      EXECUTE FUNCTION a2a_follow_tasks();
    CREATE TRIGGER a2a_deleted AFTER DELETE ON a2a_tasks REFERENCING OLD TABLE AS earlier
      EXECUTE FUNCTION a2a_follow_tasks();`,
};

const records: Migration = (engine) => `
  -- "change" is 0 unless the collection is tracked. There, a deleted record stays as a row without a value.
  CREATE TABLE a2a_records (
    collection ${KEY[engine]} NOT NULL,
    key ${KEY[engine]} NOT NULL,
    version text NOT NULL,
    change bigint NOT NULL,
    expires_at bigint,
    value text,
    PRIMARY KEY (collection, key)
  );
  CREATE INDEX a2a_records_by_change ON a2a_records (collection, change, key) WHERE change > 0;
  CREATE INDEX a2a_records_by_expiry ON a2a_records (expires_at) WHERE expires_at IS NOT NULL;
  ${engine === "postgres" ? NEXT_CHANGE : ""}`;

export const nextChange = (collection: string): string =>
  `(SELECT coalesce(max(r.change), 0) + 1 FROM a2a_records r WHERE r.collection = ${collection} AND r.change > 0)`;

/** The lock lasts until the commit, so no reader sees a change before one with a lower number. A sequence would let it. */
const NEXT_CHANGE = `
  CREATE FUNCTION a2a_next_change(wanted text) RETURNS bigint LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM pg_advisory_xact_lock('a2a_records'::regclass::oid::integer, hashtext(wanted));
    RETURN ${nextChange('wanted COLLATE "C"')};
  END $$;`;

export const MIGRATIONS: readonly Migration[] = [tasks, records];

/** The SQL that brings a database up to date from version `found`; empty if it is. It throws if the database is newer. */
export function upgradeFrom(found: number, engine: Engine, migrations: readonly Migration[]): string {
  if (found > migrations.length) {
    const versions = `its schema is version ${found}, and this release knows versions up to ${migrations.length}`;
    throw new Error(`it was written by a newer release of a2a-es: ${versions}`);
  }
  if (found === migrations.length) return "";
  const start = "CREATE TABLE a2a_schema (version integer NOT NULL); INSERT INTO a2a_schema VALUES (0);";
  const steps = migrations.slice(found).map((migration) => migration(engine));
  return [found === 0 ? start : "", ...steps, `UPDATE a2a_schema SET version = ${migrations.length};`].join("\n");
}
