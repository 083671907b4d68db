//! A study's directory, and the settings that must stay the same while it is continued.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use moku_arena::{Fingerprint, PlayerSpec};
use moku_base::{
    check_replaceable, input_error, lock_file, note, read_json, require, sweep_partial_files, write_json,
};
use moku_games::Variant;
use moku_infer::Library;
use serde_json::{Value, json};

use crate::Plan;

/// The version of all that a study or the atlas stores.
pub const FORMAT: u32 = 1;
const LOCK: &str = ".study.lock";
const MOST_NAME_LENGTH: usize = 48;

/// It is locked while this lives.
pub struct Folder {
    pub path: PathBuf,
    pub seed: u64,
    /// Whether its players prepare unless they are told otherwise. In release 0.1.0 they did not.
    pub prepares: bool,
    /// Whether its player was the `builtin` of another release. Then no game may be added.
    pub is_retired: bool,
    _lock: File,
}

pub fn hash_of(text: &str) -> u64 {
    Fingerprint::of_bytes(text.bytes())
}

fn hash_of_shipped_networks() -> String {
    format!("{:016x}", Fingerprint::of_bytes(Library::builtin().packed().flatten().copied()))
}

/// A safe name for a variant's files, which changes with its rules.
pub fn file_stem(variant: &Variant) -> String {
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '-' };
    let name: String = variant.to_string().chars().map(safe).take(MOST_NAME_LENGTH).collect();
    format!("{name}-{:08x}", hash_of(&variant.to_stored()) >> 32).trim_start_matches('-').into()
}

/// Whether the study in `out` has games, networks or runs of the variant.
pub fn has_files_of(out: &std::path::Path, variant: &Variant) -> bool {
    let folders = ["games", "networks", "runs"].into_iter().flat_map(|part| out.join(part).read_dir());
    let stem = file_stem(variant);
    folders.flatten().flatten().any(|entry| entry.file_name().to_string_lossy().starts_with(&stem))
}

impl Folder {
    /// Starts a study in `plan.out`, or continues the one there.
    pub fn open(plan: &Plan) -> Result<Self> {
        let (path, shown) = (plan.out.join("study.json"), plan.out.display());
        let advice = "remove it and repeat the command, with the --seed that the report gives";
        let is_study = plan.out.join(LOCK).exists() || read_json::<Value>(&path, FORMAT, advice)?.is_some();
        for name in ["index.html", "results.json", "results.csv"] {
            check_replaceable(&plan.out.join(name), is_study || plan.force)
                .with_context(|| format!("{shown} is not a study"))?;
        }
        let lock = lock_file(&plan.out.join(LOCK))?.ok_or_else(|| {
            input_error!("another study is working in {shown}; wait for it, or give another --out")
        })?;
        ["", "networks", "games", "books", "records"]
            .iter()
            .for_each(|part| sweep_partial_files(&plan.out.join(part)));
        let stored: Option<Value> = read_json(&path, FORMAT, advice)?;
        let seed = plan
            .seed
            .or_else(|| stored.as_ref()?["seed"].as_u64())
            .unwrap_or_else(|| fastrand::u32(..).into());
        let player = plan.player.clone().map(|mut player| {
            player.budget = None;
            player.to_string()
        });
        let settings = [
            ("seed", json!(seed)),
            ("player", json!(player)),
            ("seeds", json!(player.is_none().then(|| plan.seed_count()))),
            ("train_for", json!(plan.train_for.map(|time| humantime::format_duration(time).to_string()))),
        ];
        let prepares = stored.as_ref().is_none_or(|stored| stored["prepares"] == true);
        let is_builtin = plan.player.as_ref().is_some_and(PlayerSpec::is_builtin);
        let shipped = json!(is_builtin.then(hash_of_shipped_networks));
        let is_retired = stored.as_ref().is_some_and(|stored| stored["builtin"] != shipped);
        if let Some(stored) = stored {
            let show = |value: &Value| if value.is_null() { "not given".into() } else { value.to_string() };
            for (key, value) in settings {
                require!(
                    stored[key] == value,
                    "{shown} holds a study with other settings: --{} was {}, and is now {}; repeat the earlier \
                     command, or give another --out",
                    key.replace('_', "-"),
                    show(&stored[key]),
                    show(&value)
                );
            }
        } else {
            let given = [("prepares", json!(true)), ("builtin", shipped)];
            write_json(&path, FORMAT, &Value::from_iter(settings.into_iter().chain(given)))?;
        }
        if is_retired {
            note!("note: `builtin` was another network in this study, so no games are added");
        }
        Ok(Self { path: plan.out.clone(), seed, prepares, is_retired, _lock: lock })
    }
}
