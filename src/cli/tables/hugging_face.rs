//! The files that describe a table in a folder of Hugging Face's `datasets`.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use serde_json::Value;

use super::columns::metadata;
use super::growth::Growth;
use super::table::Table;
use crate::cli::input::walk::{DATASET_INFO, DATASET_STATE};
use crate::cli::os_error;
use crate::cli::output::atomic::Replacement;
use crate::cli::output::in_place::{self, ReadyFile};

/// How far above a table its data set's card is looked for.
const CARD_DEPTH: usize = 3;

/// Follows the tables that a run replaces.
#[derive(Default)]
pub struct DatasetFolders {
    /// The files that have been seen to.
    done: HashSet<PathBuf>,
}

impl DatasetFolders {
    /// If `path`, a cleaned copy of `table`, is part of what `save_to_disk` wrote, mends the rest.
    pub fn follow(&mut self, path: &Path, table: &Table, growth: &Growth, backup: bool) -> io::Result<()> {
        let (info, state) = (path.with_file_name(DATASET_INFO), path.with_file_name(DATASET_STATE));
        let is_listed = |state: Value| {
            let mut files = state["_data_files"].as_array().into_iter().flatten();
            files.any(|file| file["filename"].as_str().is_some_and(|name| path.ends_with(name)))
        };
        if !read(&state).is_ok_and(is_listed) {
            return Ok(());
        }
        // Under the old fingerprint, `map` would answer from its cache of the rows as they were.
        if self.done.insert(state.clone()) {
            let written = fs::metadata(path)?.len();
            edit(&state, "/_fingerprint", backup, |fingerprint| {
                let mut hasher = DefaultHasher::new();
                (fingerprint.as_str(), written).hash(&mut hasher);
                *fingerprint = format!("{:016x}", hasher.finish()).into();
            })?;
        }
        edit(&info, "/features", backup, |features| {
            metadata::follow_features(features, table.fields(), growth.fields());
        })
    }

    /// A card that lists the features of the table at `path`, the first time that it is asked for.
    pub fn card(&mut self, path: &Path) -> Option<PathBuf> {
        let folders = iter::successors(path.parent(), |folder| folder.parent()).take(CARD_DEPTH);
        let lists_features = |card: &PathBuf| {
            let text = card.is_file().then(|| fs::read_to_string(card).ok()).flatten().unwrap_or_default();
            let front = text.strip_prefix("---").and_then(|rest| rest.split("\n---").next());
            front.is_some_and(|front| front.contains("dataset_info:") && front.contains("features:"))
        };
        let card = folders.map(|folder| folder.join("README.md")).find(lists_features)?;
        self.done.insert(card.clone()).then_some(card)
    }
}

fn read(path: &Path) -> io::Result<Value> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

fn edit(path: &Path, pointer: &str, backup: bool, change: impl FnOnce(&mut Value)) -> io::Result<()> {
    let replace = || {
        let (original, old) = (fs::metadata(path)?, read(path)?);
        let mut new = old.clone();
        new.pointer_mut(pointer).map(change);
        if new == old {
            return Ok(());
        }
        in_place::require_writable(path)?;
        let (replacement, mut file) = Replacement::create(path)?;
        file.write_all(&serde_json::to_vec_pretty(&new)?)?;
        file.sync_all()?;
        ReadyFile { replacement, original: Some(original) }.commit(backup)
    };
    replace().map_err(|error| {
        io::Error::other(format!(
            "cleaned, but {} is out of date: {}",
            path.display(),
            os_error::describe(&error)
        ))
    })
}
