import { hotnessValue, insertRows } from './database.ts';
import type { Part } from './part.ts';

export const FINDINGS: Part = {
  schema: `
CREATE TABLE _findings (
  position INTEGER PRIMARY KEY, id TEXT, rank INTEGER, topic TEXT, verdict TEXT, file TEXT, line INTEGER,
  "column" INTEGER, function TEXT, symbol TEXT, callee TEXT, hotness, loop_depth INTEGER, headline TEXT, reason TEXT,
  share REAL);
CREATE TABLE _reasons (
  finding INTEGER, position INTEGER, name TEXT, message TEXT, file TEXT, line INTEGER, "column" INTEGER,
  PRIMARY KEY (finding, position)) WITHOUT ROWID;
CREATE TABLE _advice (finding INTEGER, position INTEGER, fix_id INTEGER, PRIMARY KEY (finding, position)) WITHOUT ROWID;
CREATE TABLE _contents (
  finding INTEGER, position INTEGER, kind TEXT, frequency TEXT, callee TEXT, file TEXT, line INTEGER, "column" INTEGER,
  PRIMARY KEY (finding, position)) WITHOUT ROWID;
CREATE TABLE _fixes (id INTEGER PRIMARY KEY, name TEXT, fix TEXT, risk TEXT);
CREATE VIEW findings AS
SELECT id, rank, topic, verdict, file, line, "column", function, symbol, callee, hotness, loop_depth, headline, reason, share
FROM _findings;
CREATE VIEW reasons AS
SELECT f.id AS finding_id, r.position, r.name, r.message, r.file, r.line, r."column"
FROM _reasons r JOIN _findings f ON f.position = r.finding;
CREATE VIEW contents AS
SELECT f.id AS finding_id, c.kind, c.frequency, c.callee, c.file, c.line, c."column"
FROM _contents c JOIN _findings f ON f.position = c.finding;
CREATE VIEW advice AS
SELECT f.id AS finding_id, a.position, x.name, x.fix, x.risk
FROM _advice a JOIN _findings f ON f.position = a.finding JOIN _fixes x ON x.id = a.fix_id;`,
  indexes: `
CREATE INDEX _findings_by_id ON _findings (id);
CREATE INDEX _findings_by_position ON _findings (file, line);`,
  needs: [],
  fill(database, contents) {
    const findings = contents.findings();
    insertRows(database, '_findings', (add) => {
      for (const [i, finding] of findings.entries()) {
        const { id, ranks, topic, verdict, file, line, column, symbol, callee, hotness, reasons } = finding;
        const details = [
          hotnessValue(hotness),
          finding.loopDepth,
          finding.headline,
          reasons[0]?.name ?? null,
          finding.share,
        ];
        add(
          i,
          id,
          ranks ? i + 1 : null,
          topic,
          verdict,
          file,
          line,
          column,
          finding.function,
          symbol,
          callee,
          ...details,
        );
      }
    });
    insertRows(database, '_reasons', (add) => {
      for (const [i, { reasons }] of findings.entries()) {
        for (const [position, { name, message, at }] of reasons.entries()) {
          add(i, position, name, message, at?.file ?? null, at?.line ?? null, at?.column ?? null);
        }
      }
    });
    insertRows(database, '_contents', (add) => {
      for (const [i, { contains, hoisted }] of findings.entries()) {
        for (const [position, { kind, when, callee, file, line, column }] of [...contains, ...hoisted].entries())
          add(i, position, kind, when, callee, file, line, column);
      }
    });
    // The same fix is given for thousands of findings.
    const fixIds = new Map<string, number>();
    insertRows(database, '_fixes', (addFix) =>
      insertRows(database, '_advice', (add) => {
        for (const [i, { advice }] of findings.entries()) {
          for (const [position, { id, fix, risk }] of advice.entries()) {
            const key = `${id}\0${fix}\0${risk}`;
            const fixId = fixIds.get(key) ?? fixIds.size;
            if (fixId === fixIds.size) addFix(fixId, id, fix, risk);
            fixIds.set(key, fixId);
            add(i, position, fixId);
          }
        }
      }),
    );
  },
};

export const SAMPLES: Part = {
  schema: `
CREATE TABLE samples (
  id INTEGER PRIMARY KEY, kind TEXT, count INTEGER, share REAL, total_share REAL, file TEXT, line INTEGER, function TEXT,
  library TEXT, parent_id INTEGER, finding_id TEXT, trip_count REAL);`,
  indexes: 'CREATE INDEX _samples_by_finding ON samples (finding_id);',
  needs: [],
  fill(database, contents) {
    const { spots = [], total = 0 } = contents.hotSpots() ?? {};
    insertRows(database, 'samples', (add) => {
      for (const [i, { kind, share, totalShare, file, line, parent, finding, ...spot }] of spots.entries()) {
        const links = [parent === null ? null : parent + 1, finding?.id ?? null];
        add(
          i + 1,
          kind,
          Math.round(share * total),
          share,
          totalShare,
          file,
          line,
          spot.function,
          spot.library,
          ...links,
          spot.tripCount,
        );
      }
    });
  },
};

export const MONO: Part = {
  schema: `
CREATE TABLE mono (
  id INTEGER PRIMARY KEY, name TEXT, crate TEXT, module TEXT, kind TEXT, is_generic INTEGER, is_user INTEGER,
  copies INTEGER, estimate INTEGER, total_estimate INTEGER, instructions INTEGER, ir_lines INTEGER, file TEXT, line INTEGER,
  bytes INTEGER);
CREATE TABLE mono_instances (
  mono_id INTEGER, function TEXT, demangled TEXT, crate TEXT, copies INTEGER, instructions INTEGER, ir_lines INTEGER,
  bytes INTEGER);`,
  indexes: 'CREATE INDEX _instances_by_item ON mono_instances (mono_id);',
  needs: [],
  fill(database, { build, generics }) {
    const items = generics();
    insertRows(database, 'mono', (add) => {
      for (const [i, item] of items.entries()) {
        const costs = [item.copies, item.estimate, item.totalEstimate, item.instructions, item.irLines];
        add(
          i + 1,
          item.name,
          item.crate,
          item.module,
          item.kind,
          Number(item.generic),
          Number(item.own),
          ...costs,
          item.file,
          item.line,
          item.bytes,
        );
      }
    });
    insertRows(database, 'mono_instances', (add) => {
      for (const [i, { instances }] of items.entries()) {
        for (const { symbol, name, crate, copies, instructions, irLines, bytes } of instances) {
          add(i + 1, symbol, name ?? build.demangle(symbol), crate, copies, instructions, irLines, bytes);
        }
      }
    });
  },
};
