-- A memory as format 1 stores it. Never change this file: it must open in every later version.
PRAGMA application_id = 1953328740;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE imports (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, time INTEGER, units INTEGER, variety TEXT);
INSERT INTO "imports" VALUES(1,'a.tmx',1798907712,2,NULL);
INSERT INTO "imports" VALUES(2,'b.tsv',1798907712,2,NULL);
CREATE TABLE revisions (number INTEGER PRIMARY KEY, token TEXT, last_unit INTEGER, sequence INTEGER);
INSERT INTO "revisions" VALUES(0,'0a2a5094458f58b4',0,0);
INSERT INTO "revisions" VALUES(1,'9b6a1d8a0bd4ae19',2,2);
INSERT INTO "revisions" VALUES(2,'f65203b497191892',4,4);
CREATE TABLE settings (source_language TEXT, target_language TEXT, pretokenized INTEGER);
INSERT INTO "settings" VALUES('en','de',0);
CREATE TABLE supplies (unit INTEGER, import, previous, sequence, origin, created, changed, author, properties);
INSERT INTO "supplies" VALUES(2,1,1119577821487051948,2,'a.tmx',NULL,NULL,'',NULL);
INSERT INTO "supplies" VALUES(2,2,0,3,'b.tsv',NULL,NULL,'',NULL);
CREATE TABLE touched (revision INTEGER, unit INTEGER, PRIMARY KEY (revision, unit)) WITHOUT ROWID;
INSERT INTO "touched" VALUES(2,2);
CREATE TABLE units (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source_key INTEGER, rest_key INTEGER,
        source TEXT NOT NULL, target TEXT NOT NULL, context TEXT, form INTEGER, import, previous, sequence, origin, created, changed, author, properties);
INSERT INTO "units" VALUES(1,1119577821487051948,-8445558057102056163,'Open﷐alone1﷑<ph x="1">&lt;br/&gt;</ph>﷒','Öffnen﷐alone1﷑<ph x="1">&lt;br/&gt;</ph>﷒','verb',NULL,1,0,1,'a.tmx',100,200,'reviewer','[["x-client","demo"]]');
INSERT INTO "units" VALUES(2,4827620285901730775,1466139094902411394,'%d files','%d Dateien','',1,2,0,3,'b.tsv',NULL,NULL,'',NULL);
INSERT INTO "units" VALUES(4,-3593617510774796585,5922681747388731970,'Close','Schließen','',NULL,2,4827620285901730775,4,'b.tsv',NULL,NULL,'',NULL);
CREATE UNIQUE INDEX units_by_key ON units (source_key, rest_key);
CREATE UNIQUE INDEX supplies_by_unit ON supplies (unit, import, previous);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('imports',2);
INSERT INTO "sqlite_sequence" VALUES('units',4);
COMMIT;
