//! GAME arguments whose parameters are lists or ranges.

use anyhow::{Context, Result};
use itertools::Itertools;
use moku_base::{input_error, require};
use moku_games::Variant;

const MOST_VARIANTS: usize = 256;

/// Every variant that the arguments name, once each, in their order.
pub fn variants(arguments: &[String]) -> Result<Vec<Variant>> {
    let mut variants = Vec::new();
    for argument in arguments {
        let games = expand(argument)?;
        require!(variants.len() + games.len() <= MOST_VARIANTS, "{}", too_many());
        for game in &games {
            let variant = moku_arena::load_variant(game);
            variants.push(if games.len() > 1 { variant.with_context(|| game.clone())? } else { variant? });
        }
    }
    Ok(variants.into_iter().unique_by(Variant::to_stored).collect())
}

fn too_many() -> String {
    format!("a study has at most {MOST_VARIANTS} variants; narrow the sweep, or split the study")
}

/// `size=9..11,15,opening=pro,swap` stands for each of four sizes with each of two openings.
fn expand(argument: &str) -> Result<Vec<String>> {
    let lower = argument.trim_end().to_ascii_lowercase();
    let colon = lower.rfind(".toml:").map(|start| start + ".toml".len()).or_else(|| lower.find(':'));
    let Some(colon) = colon.filter(|_| !lower.ends_with(".toml")) else { return Ok(vec![argument.into()]) };
    let mut parameters: Vec<(&str, Vec<String>)> = Vec::new();
    for item in argument[colon + 1..].split(',').map(str::trim).filter(|item| !item.is_empty()) {
        let (key, value) = item.split_once('=').map_or((None, item), |(key, value)| (Some(key), value));
        parameters.extend(key.map(|key| (key, Vec::new())));
        let last =
            parameters.last_mut().ok_or_else(|| input_error!("{argument}: `{item}` is not key=value"))?;
        last.1.extend(values(value).with_context(|| argument.to_string())?);
    }
    let count = parameters.iter().fold(1, |count: usize, (_, values)| count.saturating_mul(values.len()));
    require!(count <= MOST_VARIANTS, "{}", too_many());
    let settings =
        parameters.iter().map(|(key, values)| values.iter().map(move |value| format!("{key}={value}")));
    Ok(settings
        .multi_cartesian_product()
        .map(|one| format!("{}{}", &argument[..=colon], one.join(",")))
        .collect())
}

fn values(text: &str) -> Result<Vec<String>> {
    let Some((first, last)) = text.split_once("..") else { return Ok(vec![text.into()]) };
    let ends = first.trim().parse::<u32>().ok().zip(last.trim().parse::<u32>().ok());
    let (first, last) = ends.filter(|(first, last)| first <= last).ok_or_else(|| {
        input_error!("`{text}` is not a range: give two whole numbers, the smaller first, as in 9..15")
    })?;
    require!(((last - first) as usize) < MOST_VARIANTS, "{}", too_many());
    Ok((first..=last).map(|value| value.to_string()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_multiply() {
        let expected = ["g:n=3,o=a", "g:n=3,o=b", "g:n=4,o=a", "g:n=4,o=b", "g:n=9,o=a", "g:n=9,o=b"];
        assert_eq!(expand("g:n=3..4, 9,o=a,b").unwrap(), expected);
        assert_eq!(expand("../a:b,c.TOML:k=3,4").unwrap(), ["../a:b,c.TOML:k=3", "../a:b,c.TOML:k=4"]);
        for plain in ["renju", "renju:", "../a:b,c.toml", "mnk:m=4,n=3"] {
            assert_eq!(expand(plain).unwrap(), [plain]);
        }
    }

    #[test]
    fn bad_sweeps_are_the_users_fault() {
        for text in
            ["mnk:4", "mnk:m=5..3", "mnk:m=a..b", "mnk:m=3..", "mnk:m=0..4294967295", "mnk:m=3..30,n=3..30"]
        {
            assert!(moku_base::is_input_error(&variants(&[text.into()]).unwrap_err()), "{text}");
        }
    }
}
