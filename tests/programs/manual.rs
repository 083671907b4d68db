//! Runs the `moku` commands that the manual shows, in its order, with their sizes cut down, and checks its defaults.

use std::io::{BufRead, BufReader};
use std::path::Path;

use moku_infer::Family;
use moku_runs::Config;

use crate::support::Scratch;

/// The README's runs are used by later pages, and so are those of the page on training.
const FIRST_PAGES: [&str; 2] = ["README.md", "docs/training.md"];

/// Flags with what takes the place of them and their values.
const SMALLER: [(&str, &str); 9] = [
    ("--for", "--for 1s"),
    ("--train-for", "--train-for 1500ms"),
    ("--games", "--games 2"),
    ("--count", "--count 1"),
    ("--seeds", "--seeds 1"),
    ("--within", "--within 50"),
    ("--rounds", "--rounds 1"),
    // The Windows template needs a cross compiler.
    ("--target", "--target linux"),
    ("--atlas", "--atlas atlas tic-tac-toe"),
];

/// Flags for commands that lack them.
const ADDED: [(&str, &str); 9] = [
    ("balance", "--games 2"),
    ("balance", "--rounds 1"),
    ("balance", "--budgets 2"),
    ("balance", "--solve-for 0"),
    ("rebalance", "--player mcts@2 --games 2 --rounds 1 --solve-for 0"),
    ("compare", "--games 2"),
    ("prepare", "--searches 20"),
    ("solve", "--for 1s"),
    ("serve", "--port 0"),
];

/// The words after `moku` of each command in the page's shell blocks, except patterns with a `GAME` or the like.
fn commands(page: &str) -> Vec<Vec<String>> {
    let page = page.replace("\\\n", " ");
    let lines = page.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    let commands =
        lines.flat_map(|line| line.split(" && ")).filter_map(|command| command.strip_prefix("moku "));
    let is_placeholder = |word: &String| word.chars().all(|letter| letter.is_ascii_uppercase());
    commands
        .map(|command| shlex::split(command).unwrap())
        .filter(|words| !words.iter().any(is_placeholder))
        .collect()
}

/// The name and the text of each TOML block that begins with its name in a comment.
fn named_files(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```toml\n# ").skip(1).filter_map(|block| block.split("```").next());
    blocks.filter_map(|block| block.split_once('\n')).filter(|(name, _)| name.ends_with(".toml"))
}

fn cut_down(words: &[String]) -> String {
    let (mut command, mut rest) = (String::new(), words.iter());
    while let Some(word) = rest.next() {
        let is_page = words.iter().any(|word| word == "web");
        let smaller =
            SMALLER.iter().find(|(flag, _)| flag == word && !is_page).filter(|_| rest.next().is_some());
        command += &match smaller {
            // A number of games gives enough samples for a network, however slow the machine.
            Some(("--for", _)) if words[0] != "solve" => "--games 40".into(),
            Some((_, smaller)) => smaller.to_string(),
            None if word.starts_with("pbrain:") => format!("pbrain:{}@4", env!("CARGO_BIN_EXE_pbrain-moku")),
            None => word.replace("@100ms", "@4").replace(' ', "~"),
        };
        command += " ";
    }
    for (name, added) in ADDED {
        if words[0] == name && !words.iter().any(|word| added.split(' ').next() == Some(word)) {
            command += &format!("{added} ");
        }
    }
    if words[0] == "balance" && !command.contains("--player") && !command.contains("--atlas") {
        command += if command.contains("--train-for") { "--seeds 1" } else { "--seeds 1 --train-for 1500ms" };
    }
    command
}

#[test]
fn the_manuals_commands_work() {
    let (root, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Scratch::new());
    let read = |name: &str| std::fs::read_to_string(root.join(name)).unwrap();
    for name in ["atlas.toml", "chicken-taken.toml", "results.jsonl"] {
        scratch.write(&format!("atlas/{name}"), &read(&format!("docs/atlas/{name}")));
    }
    // The files that the manual leaves to its reader.
    scratch.write("my.toml", "extends = 'tic-tac-toe'");
    scratch.write("starts.pos", "h8 i9 j10");
    scratch.write("reuse.toml", "training.reuse = 6");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().flatten();
    let mut pages: Vec<_> = pages.map(|page| format!("docs/{}", page.file_name().display())).collect();
    pages.retain(|page| page.ends_with(".md") && !FIRST_PAGES.contains(&page.as_str()));
    pages.sort();

    let mut count = 0;
    for page in FIRST_PAGES.into_iter().chain(pages.iter().map(String::as_str)) {
        named_files(&read(page)).for_each(|(name, text)| scratch.write(name, text));
        for words in commands(&read(page)) {
            let command = cut_down(&words);
            if words[0] == "serve" {
                let (mut server, mut line) = (scratch.spawn(&command), String::new());
                BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
                server.kill().unwrap();
                assert!(line.contains("http://127.0.0.1:"), "{page}: {:?}", server.wait_with_output());
            } else {
                let ran = scratch.feed(&command, b"quit\n");
                assert_eq!(ran.status, Some(0), "{page}: moku {command}: {ran:?}");
            }
            count += 1;
        }
    }
    assert!(count >= 25, "only {count} commands were found");
}

#[test]
fn the_manual_has_each_setting_with_its_defaults() {
    let (page, game) = (include_str!("../../docs/settings.md"), "gomoku".parse().unwrap());
    let kinds = [(true, Family::Pattern), (true, Family::Residual), (false, Family::Residual)];
    for (column, (on_cpu, family)) in kinds.into_iter().enumerate() {
        for (section, settings) in Config::defaults(&game, on_cpu, Some(family)).to_table().unwrap() {
            let rows = page.split("\n## ").find(|text| text.starts_with(&format!("`[{section}]`"))).unwrap();
            for (key, value) in settings.as_table().unwrap() {
                let cells = rows.split_once(&format!("\n| `{key}` | ")).map_or("", |(_, cells)| cells);
                let stated = cells.split(" |").next().unwrap().split(" / ").cycle().nth(column).unwrap();
                let is_same = match value.as_float() {
                    Some(number) => stated.parse() == Ok(number as f32),
                    None => stated == value.to_string().trim_matches('"'),
                };
                assert!(is_same, "{section}.{key} is {value}, and not `{stated}`");
            }
        }
    }
}
