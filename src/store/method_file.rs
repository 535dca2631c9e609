//! A method's file: a recipe with a table `[method]`, and a copy of its blank photo beside it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::recipe_file::{read_recipe_file, write_recipe};
use super::syntax::check_replaceable;
use super::{AtomicFile, absolute};
use crate::model::{Code, Method, MethodBlank, Problem, Recipe, path_from_text, path_to_text};
use crate::source;

/// The part of a file that holds the method.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MethodTable<T> {
    pub method: Option<T>,
}

/// Hashes what a file says, but for its fingerprint. Comments, spacing and the order of keys do not count.
fn fingerprint_of(text: &str) -> String {
    let mut table: toml::Table = text.parse().unwrap_or_default();
    table.remove("format");
    if let Some(toml::Value::Table(method)) = table.get_mut("method") {
        method.remove("fingerprint");
    }
    digest(&table)
}

/// Completes a method that was read from this file with this `text`, and checks it against its fingerprint and its blank.
pub(super) fn checked(path: &Path, text: &str, method: Method, recipe: &Recipe) -> Result<Method, Problem> {
    let fingerprint = fingerprint_of(text);
    // A fingerprint is written only into a locked method, so unlocking it by hand shows too.
    if (method.locked || !method.fingerprint.is_empty()) && method.fingerprint != fingerprint {
        let remedy = "Restore it from a backup. To change a method, load it and save a new version";
        return Err(Problem::file(
            Code::LockedMethod,
            path,
            "this locked method was edited since it was saved",
            remedy,
        ));
    }
    let method = Method { fingerprint, recipe: recipe.clone(), ..method };
    let method = method.with_blank_file(|file| path_to_text(&absolute(&path.with_file_name(path_from_text(file)))));
    if let Some((file, blank)) = method.blank_path().zip(method.blank.as_ref())
        && !source::sha256(&file).is_ok_and(|hash| hash == blank.sha256)
    {
        let cause = format!("its blank photo, {}, is missing or has changed", file.display());
        return Err(Problem::file(Code::BadBlank, path, cause, "Keep the blank beside the method, as it was saved"));
    }
    Ok(method)
}

/// Returns the file for the next version of a method in a folder of methods, and that version.
pub fn next_version_in(folder: &Path, method: &Method) -> (PathBuf, u32) {
    let stem = method.name.replace(|letter: char| !letter.is_alphanumeric() && !" -_.,()+&°".contains(letter), "-");
    let path = |version: u32| folder.join(format!("{stem:.50} v{version}.toml"));
    let version = (method.version..u32::MAX).find(|&version| !path(version).exists()).unwrap_or(u32::MAX);
    (path(version), version)
}

/// Saves the method, and returns it complete. It comes after any version that it replaces, and never replaces a locked one.
pub fn save_method(path: &Path, mut method: Method) -> Result<Method, Problem> {
    check_replaceable(path, read_recipe_file)?;
    match path.is_file().then(|| read_recipe_file(path).ok()?.method).flatten() {
        Some(older) if older.locked => {
            return Err(Problem::file(
                Code::LockedMethod,
                path,
                "it is a locked method, which is never overwritten",
                "Choose another name",
            ));
        }
        Some(older) if older.name == method.name => {
            method.version = method.version.max(older.version.saturating_add(1))
        }
        _ => {}
    }
    let mut written = method.clone();
    if let Some((photo, blank)) = method.blank_path().zip(method.blank.as_mut()) {
        blank.sha256 = source::sha256(&photo)?;
        written.blank = Some(MethodBlank { file: copy_blank(&photo, &blank.sha256, path)?, ..blank.clone() });
    }
    let text_of = |method: &Method| text_of(method).map_err(|error| Problem::writing(path, &error));
    method.fingerprint = fingerprint_of(&text_of(&written)?);
    if method.locked {
        written.fingerprint.clone_from(&method.fingerprint);
    }
    let text = text_of(&written)?;
    AtomicFile::replacing(path)?.fill(path, |out| out.write_all(text.as_bytes()))?;
    Ok(method)
}

/// Copies the blank beside the method, since today's photos may be archived tomorrow. Returns the copy's name.
fn copy_blank(photo: &Path, sha256: &str, method: &Path) -> Result<String, Problem> {
    // Its hash is in its name, so it never takes another file's place.
    let name = PathBuf::from(format!("blank-{sha256:.12}")).with_added_extension(photo.extension().unwrap_or_default());
    let (copy, bytes) =
        (method.with_file_name(&name), fs::read(photo).map_err(|error| Problem::reading(photo, &error))?);
    if !source::sha256(&copy).is_ok_and(|hash| hash == sha256) {
        AtomicFile::replacing(&copy)?.fill(&copy, |out| out.write_all(&bytes))?;
    }
    Ok(path_to_text(&name))
}

fn text_of(method: &Method) -> io::Result<String> {
    let mut text = Vec::new();
    write_recipe(&mut text, &method.recipe)?;
    let mut table = toml::Table::try_from(method).map_err(io::Error::other)?;
    table.retain(|key, _| key != "recipe" && (key != "fingerprint" || !method.fingerprint.is_empty()));
    write!(text, "\n{}", toml::to_string(&MethodTable { method: Some(table) }).map_err(io::Error::other)?)?;
    String::from_utf8(text).map_err(io::Error::other)
}
