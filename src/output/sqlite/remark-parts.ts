import { messageOf } from '../../analysis/describe.ts';
import { ownershipOf, POSSIBLE_CALLER } from '../../analysis/ownership.ts';
import {
  type ArgumentId,
  type ArgumentListId,
  type FileId,
  type Ids,
  type LocationId,
  NO_ARGUMENTS,
  NO_LOCATION,
  type Row,
} from '../../model/ids.ts';
import type { Pools } from '../../model/pools.ts';
import { hotnessValue, insertRows, type Value } from './database.ts';
import type { Part } from './part.ts';

/** In rising order, which SQLite inserts fastest. */
const distinct = <Id extends number>(rows: Ids<Row>, idOf: (row: Row) => Id): Iterable<Id> =>
  Int32Array.from(new Set(Int32Array.from(rows, idOf))).sort() as Iterable<number> as Iterable<Id>;

const position = (pools: Pools, location: LocationId): Value[] =>
  location === NO_LOCATION
    ? [null, null, null]
    : [pools.fileAt(location), pools.lineAt(location), pools.columnAt(location)];

/** Left joins make a plain scan come in the order of the input. SQLite still uses the indexes for a WHERE clause. */
export const REMARKS: Part = {
  schema: `
CREATE TABLE _types (id INTEGER PRIMARY KEY, kind TEXT, pass TEXT, name TEXT);
CREATE TABLE _functions (id INTEGER PRIMARY KEY, symbol TEXT, demangled TEXT);
CREATE TABLE _files (id INTEGER PRIMARY KEY, recorded TEXT, source TEXT);
CREATE TABLE _messages (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE _remarks (
  id INTEGER PRIMARY KEY, type_id INTEGER, function_id INTEGER, file_id INTEGER, line INTEGER, "column" INTEGER,
  hotness, message_id INTEGER, count INTEGER, user_file_id INTEGER, user_line INTEGER, is_user INTEGER);
CREATE VIEW remarks AS
SELECT r.id, t.kind, t.pass, t.name, f.symbol AS function, f.demangled, p.recorded AS file, r.line, r."column",
  r.hotness, (SELECT text FROM _messages WHERE id = r.message_id) AS message, r.count,
  (SELECT source FROM _files WHERE id = r.user_file_id) AS user_file, r.user_line, r.is_user
FROM _remarks r
LEFT JOIN _types t ON t.id = r.type_id
LEFT JOIN _functions f ON f.id = r.function_id
LEFT JOIN _files p ON p.id = r.file_id;`,
  indexes: `
CREATE INDEX _remarks_by_type ON _remarks (type_id);
CREATE INDEX _remarks_by_function ON _remarks (function_id);
CREATE INDEX _remarks_by_position ON _remarks (file_id, line);
CREATE INDEX _functions_by_symbol ON _functions (symbol);
CREATE INDEX _functions_by_demangled ON _functions (demangled);`,
  needs: [],
  fill(database, { build, rows }) {
    const { remarks, sources, demangle } = build;
    const { pools } = remarks;
    const { isUserLocation, isUserRemark, userLocation } = ownershipOf(build);
    insertRows(database, '_types', (add) => {
      for (const id of distinct(rows, (row) => remarks.type(row))) {
        add(id, pools.kindOf(id), pools.text(pools.passOf(id)), pools.text(pools.nameOf(id)));
      }
    });
    insertRows(database, '_functions', (add) => {
      for (const id of distinct(rows, (row) => remarks.function(row)))
        add(id, pools.text(id), demangle(pools.text(id)));
    });
    insertRows(database, '_files', (add) => {
      for (let id = 1 as FileId; id < pools.files.length; id++) {
        add(id, pools.text(pools.recordedName(id)), sources.get(pools.pathOf(id))?.name ?? null);
      }
    });
    insertRows(database, '_messages', (add) => {
      for (const id of distinct(rows, (row) => remarks.arguments(row))) add(id, messageOf(pools, id));
    });
    insertRows(database, '_remarks', (add) => {
      for (const row of rows) {
        const user = userLocation(row);
        const [userFile, userLine] = position(pools, isUserLocation(user) ? user : NO_LOCATION);
        add(
          row + 1,
          remarks.type(row),
          remarks.function(row),
          ...position(pools, remarks.location(row)),
          hotnessValue(pools.exactHotness(remarks.hotness(row))),
          remarks.arguments(row),
          remarks.count(row),
          userFile,
          userLine,
          Number(isUserRemark(row)),
        );
      }
    });
  },
};

/** Equal messages share their arguments, and equal arguments are stored once. */
export const ARGUMENTS: Part = {
  schema: `
CREATE TABLE _arguments (
  id INTEGER PRIMARY KEY, key TEXT, value TEXT, demangled TEXT, file_id INTEGER, line INTEGER, "column" INTEGER);
CREATE TABLE _message_arguments (
  message_id INTEGER, position INTEGER, argument_id INTEGER, PRIMARY KEY (message_id, position)) WITHOUT ROWID;
CREATE VIEW arguments AS
SELECT r.id AS remark_id, m.position, a.key, a.value, coalesce(a.demangled, a.value) AS demangled,
  (SELECT recorded FROM _files WHERE id = a.file_id) AS file, a.line, a."column"
FROM _remarks r
JOIN _message_arguments m ON m.message_id = r.message_id
JOIN _arguments a ON a.id = m.argument_id;`,
  indexes: `
CREATE INDEX _remarks_by_message ON _remarks (message_id);
CREATE INDEX _messages_by_argument ON _message_arguments (argument_id);
CREATE INDEX _arguments_by_key ON _arguments (key, value);`,
  needs: [REMARKS],
  fill(database, { build: { remarks, demangle }, rows }) {
    const { pools } = remarks;
    const { items, offsets } = pools.argumentLists;
    const isUsed = new Uint8Array(pools.arguments.length);
    insertRows(database, '_message_arguments', (add) => {
      for (const list of distinct(rows, (row) => remarks.arguments(row))) {
        for (let at = offsets[list]; at < offsets[list + 1]; at++) {
          add(list, at - offsets[list], items[at]);
          isUsed[items[at]] = 1;
        }
      }
    });
    insertRows(database, '_arguments', (add) => {
      for (let id = 0 as ArgumentId; id < isUsed.length; id++) {
        if (!isUsed[id]) continue;
        const value = pools.text(pools.argumentValue(id));
        const demangled = demangle(value) === value ? null : demangle(value);
        add(id, pools.text(pools.argumentKey(id)), value, demangled, ...position(pools, pools.argumentLocation(id)));
      }
    });
  },
};

export const INLINING: Part = {
  schema: `
CREATE TABLE _inlining (
  remark_id INTEGER, depth INTEGER, caller_id INTEGER, file_id INTEGER, line INTEGER, "column" INTEGER,
  PRIMARY KEY (remark_id, depth)) WITHOUT ROWID;
CREATE TABLE _callers (id INTEGER PRIMARY KEY, demangled TEXT);
CREATE VIEW inlining AS
SELECT i.remark_id, i.depth, (SELECT demangled FROM _callers WHERE id = i.caller_id) AS caller,
  (SELECT recorded FROM _files WHERE id = i.file_id) AS file, i.line, i."column"
FROM _inlining i;`,
  indexes: '',
  needs: [REMARKS],
  fill(database, { build: { remarks, demangle }, rows }) {
    const { pools } = remarks;
    const callers = new Map<number, string>();
    // A list of the places that a remark may come from is no chain.
    const isChain = (list: ArgumentListId): boolean =>
      list !== NO_ARGUMENTS && pools.text(pools.argumentKey(pools.argumentsIn(list)[0])) !== POSSIBLE_CALLER;
    insertRows(database, '_inlining', (add) => {
      for (const row of rows.filter((row) => isChain(remarks.inlining(row)))) {
        let depth = 0;
        for (const call of pools.argumentsIn(remarks.inlining(row))) {
          const caller = pools.argumentValue(call);
          callers.set(caller, pools.text(caller));
          add(row + 1, depth++, caller, ...position(pools, pools.argumentLocation(call)));
        }
      }
    });
    insertRows(database, '_callers', (add) => {
      for (const [id, name] of callers) add(id, demangle(name) || null);
    });
  },
};

export const SKIPPED: Part = {
  schema: 'CREATE TABLE skipped (file TEXT, line INTEGER, offset INTEGER, reason TEXT);',
  indexes: '',
  needs: [],
  fill(database, { skipped }) {
    insertRows(database, 'skipped', (add) => {
      for (const { file, line, offset, reason } of skipped) add(file, line, offset, reason);
    });
  },
};
