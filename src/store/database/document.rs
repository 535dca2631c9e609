//! Reads and writes the document: the recipe, and each sample's settings and corrections with the id of its result.

use std::collections::HashSet;
use std::sync::Arc;

use rusqlite::{Connection, params};
use serde::de::DeserializeOwned;

use super::results::{self, Contents, read_result};
use super::{Database, Error, Paths, read_value, write_value};
use crate::model::{Method, path_from_text, path_to_text};
use crate::store::format::version_2::SampleRecord;
use crate::store::{AuditTrail, Frames, Sample, Study};

/// Reads the study. Its frames stay in `database`, whose connection this is, until they are asked for.
pub fn read_document(
    database: &Arc<Database>,
    connection: &Connection,
    paths: &Paths,
    contents: &mut Contents,
) -> Result<Study, Error> {
    let recipe = read_value(connection, "recipe")?.ok_or_else(|| Error::Damaged("it has no recipe".into()))?;
    let method: Option<Method> = read_json(connection, "method")?;
    let mut study = Study {
        recipe: serde_json::from_str(&recipe)?,
        samples: Vec::new(),
        method: method.map(|method| Arc::new(method.with_blank_file(|file| path_to_text(&paths.restore(file))))),
        reasons: read_json(connection, "reasons")?,
        cover: read_json(connection, "cover")?,
        audit: read_audit_trail(connection)?,
    };
    let (mut sources, mut ids) = (HashSet::new(), HashSet::new());
    let mut select = connection.prepare("SELECT settings, result FROM samples ORDER BY position")?;
    for row in select.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))? {
        let (settings, id) = row?;
        let mut sample = serde_json::from_str::<SampleRecord>(&settings)?.into_sample(paths);
        if !sources.insert(sample.path.clone()) || !ids.insert(sample.id) {
            return Err(Error::Damaged(format!("its sample {} is listed twice", sample.file_name())));
        }
        if let Some(id) = id {
            let stored = read_result(connection, paths, contents, id)?;
            let stored =
                stored.ok_or_else(|| Error::Damaged(format!("the result of {} is missing", sample.file_name())))?;
            sample.frames = Arc::new(Frames::stored(id, database, stored.frames, stored.unreadable));
            sample.info = Some(stored.info);
        }
        study.samples.push(Arc::new(sample));
    }
    Ok(study)
}

fn read_json<T: DeserializeOwned + Default>(connection: &Connection, key: &str) -> Result<T, Error> {
    Ok(read_value(connection, key)?.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
}

fn read_audit_trail(connection: &Connection) -> Result<AuditTrail, Error> {
    let (mut select, mut entries) = (connection.prepare("SELECT entry FROM audit ORDER BY position")?, Vec::new());
    for entry in select.query_map([], |row| row.get::<_, String>(0))? {
        entries.push(serde_json::from_str(&entry?)?);
    }
    Ok(AuditTrail::stored(entries, read_value(connection, "audit_head")?.unwrap_or_default()))
}

/// Appends the entries that the database lacks. Only the trail of another study, which this one replaces, is removed.
fn write_audit_trail(connection: &Connection, trail: &AuditTrail) -> Result<(), Error> {
    let stored_head = read_value(connection, "audit_head")?.unwrap_or_default();
    let stored = trail.entries().iter().rposition(|entry| entry.hash == stored_head).map_or(0, |last| last + 1);
    connection.execute("DELETE FROM audit WHERE position >= ?", [stored as i64])?;
    for (position, entry) in (0_i64..).zip(trail.entries()).skip(stored) {
        connection.execute("INSERT INTO audit VALUES (?, ?)", params![position, serde_json::to_string(entry)?])?;
    }
    write_value(connection, "audit_head", trail.head())
}

/// Writes the rows that differ, and the frames that the database lacks. It leaves out those in a database that `is_safe` takes.
pub fn write_document(
    connection: &Connection,
    paths: &Paths,
    contents: &mut Contents,
    study: &Study,
    is_safe: impl Fn(&Database) -> bool,
) -> Result<(), Error> {
    write_value(connection, "saved_by", concat!("Bubblescope ", env!("CARGO_PKG_VERSION")))?;
    write_value(connection, "recipe", &serde_json::to_string(&study.recipe)?)?;
    let method = study.method.as_ref().map(|method| method.with_blank_file(|file| paths.store(&path_from_text(file))));
    write_value(connection, "method", &serde_json::to_string(&method)?)?;
    write_value(connection, "reasons", &serde_json::to_string(&study.reasons)?)?;
    write_value(connection, "cover", &serde_json::to_string(&study.cover)?)?;
    write_audit_trail(connection, &study.audit)?;
    let mut insert = connection.prepare(
        "INSERT INTO samples VALUES (?1, ?2, ?3)
         ON CONFLICT (position) DO UPDATE SET settings = ?2, result = ?3 WHERE settings != ?2 OR result IS NOT ?3",
    )?;
    for (position, sample) in (0_i64..).zip(&study.samples) {
        let settings = serde_json::to_string(&SampleRecord::new(sample, paths))?;
        insert.execute(params![position, settings, sample.info.as_ref().map(|_| sample.frames.id())])?;
        write_result(connection, paths, contents, sample, &is_safe)?;
    }
    connection.execute("DELETE FROM samples WHERE position >= ?", [study.samples.len() as i64])?;
    Ok(())
}

fn write_result(
    connection: &Connection,
    paths: &Paths,
    contents: &mut Contents,
    sample: &Sample,
    is_safe: impl Fn(&Database) -> bool,
) -> Result<(), Error> {
    let (Some(info), id) = (&sample.info, sample.frames.id()) else { return Ok(()) };
    results::write_info(connection, paths, contents, id, info)?;
    for frame in sample.frames.detected_outside(is_safe) - contents.frames(id) {
        if let Some(detected) = sample.frames.get(frame as usize).transpose()? {
            results::write_frame(connection, paths, contents, id, frame as usize, &detected)?;
        }
    }
    for (frame, problem) in sample.frames.unreadable() {
        results::write_unreadable(connection, paths, contents, id, frame, problem)?;
    }
    Ok(())
}
