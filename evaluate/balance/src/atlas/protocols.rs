//! Which opening rule gives the most equal chances: the answer on the atlas's first page, and the page of all rules.

use itertools::Itertools;
use moku_games::Variant;

use super::markdown::{COLUMNS, cells, progress, table};
use super::results::{Figure, Results, Row};
use crate::unfairness::Unfairness;
use crate::words::{percent, percent_within};

const TIERS: &str = "A rule's *tier* is one more than the number of rules that are fairer beyond chance.";

/// A game, and its variant under each protocol.
pub type Ranking = (Variant, Vec<Variant>);

struct Place<'a> {
    name: String,
    row: &'a Row,
    unfairness: Unfairness,
    tier: usize,
}

impl Place<'_> {
    fn figure(&self, figure: Figure) -> String {
        self.row.figure(figure).map(percent_within).unwrap_or_default()
    }
}

fn name(variant: &Variant) -> String {
    let protocol = variant.opening();
    format!("`{}`{}", protocol.id, if protocol.reconstructed { " †" } else { "" })
}

/// The variants that have a row that `counts`, the fairest first.
fn ranked<'a>(variants: &[Variant], results: &'a Results, counts: fn(&Row) -> bool) -> Vec<Place<'a>> {
    let measured = variants.iter().filter_map(|variant| {
        let row = results.rows.get(&variant.to_string()).filter(|row| counts(row))?;
        Some((variant, row, row.unfairness()?))
    });
    let measured = measured.sorted_by(|a, b| a.2.order(b.2)).collect_vec();
    let all = measured.iter().map(|&(.., unfairness)| unfairness).collect_vec();
    let place = |(variant, row, unfairness): (_, _, Unfairness)| Place {
        name: name(variant),
        row,
        unfairness,
        tier: unfairness.tier(&all),
    };
    measured.into_iter().map(place).collect()
}

/// Only players with books count, since the others show how hard a balanced opening is to find, and no more.
pub fn answers(rankings: &[Ranking], results: &Results) -> String {
    let prepared = |(_, variants): &Ranking| ranked(variants, results, |row| row.openings.is_some());
    let places = rankings.iter().map(prepared).collect_vec();
    let legend = match &places[..] {
        [] => return String::new(),
        _ if places.iter().all(Vec::is_empty) => String::new(),
        _ => format!(
            " {TIERS} *Playable openings* are those within 10 points of even, of the distinct ones that were played. \
             *Preparation* is the score of the books against the same players without them."
        ),
    };
    let sections = rankings.iter().zip(&places).map(|((game, variants), places)| {
        let share = format!("{} of its {} rules are measured with books", places.len(), variants.len());
        format!("**`{game}`**: {share}. {}\n\n{}", answer(places), prepared_table(places))
    });
    format!(
        "## Which opening rule gives equal chances?\n\n\
         I. Virág asked that in a letter to the Gomocup organisers. The answer counts only players that prepare their \
         openings.{legend}\n\n{}",
        sections.format("")
    )
}

fn answer(places: &[Place]) -> String {
    let Some((first, others)) = places.split_first().filter(|(first, _)| first.unfairness.is_decisive())
    else {
        let reason = if places.is_empty() { "" } else { ": each mostly draws, or its player is weak" };
        return format!("There is no answer yet{reason}.");
    };
    let draws = first.row.figure(Figure::Draws).map(|draws| percent(draws.mean)).unwrap_or_default();
    let tied = others.iter().filter(|place| place.tier == 1).map(|place| &place.name).join(", ");
    let lead = match others {
        [] => String::new(),
        _ if tied.is_empty() => " It is fairer than the others beyond chance.".into(),
        _ => format!(" Within chance of it: {tied}."),
    };
    let (name, score) = (&first.name, first.figure(Figure::FirstSeat));
    format!("The fairest is {name}, where the first seat scores {score}, with {draws} draws.{lead}")
}

fn prepared_table(places: &[Place]) -> String {
    let line = |place: &Place| {
        let counts = place.row.openings.map(|counts| format!("{} of {}", counts.playable, counts.distinct));
        vec![
            place.name.clone(),
            place.tier.to_string(),
            place.row.verdict.clone(),
            place.figure(Figure::FirstSeat),
            place.figure(Figure::Draws),
            counts.unwrap_or_default(),
            place.figure(Figure::Preparation),
        ]
    };
    let header = ["Opening", "Tier", "Verdict", "First seat", "Draws", "Playable openings", "Preparation"];
    if places.is_empty() { String::new() } else { table(&header, places.iter().map(line)) + "\n" }
}

pub fn page(rankings: &[Ranking], results: &Results) -> String {
    let section = |(game, variants): &Ranking| {
        let places = ranked(variants, results, |_| true);
        let measured = places.iter().zip(1..).map(|(place, rank): (_, usize)| {
            [vec![rank.to_string(), place.name.clone(), place.tier.to_string()], cells(Some(place.row))]
                .concat()
        });
        let others = variants.iter().map(name).filter(|name| places.iter().all(|place| place.name != *name));
        let others = others.map(|name| [vec![String::new(), name, String::new()], cells(None)].concat());
        let table = table(&[&["Rank", "Opening", "Tier"], &COLUMNS[..]].concat(), measured.chain(others));
        format!("\n## `{game}`\n\n{}\n\n{table}", progress(places.len(), variants.len(), "protocols"))
    };
    format!(
        "The protocols are ranked by how far the better seat's score lies from 50%, and those that mostly draw come last. \
         {TIERS}\n\n\
         A player without a book prepares nothing: the opener finds its stones within the budget of any other move. Under `shape` \
         and `wagner` the first seat holds Black in a position that the same player found balanced. † marks a \
         reconstruction, and `moku games --protocols` gives the rules.\n{}",
        rankings.iter().map(section).join("")
    )
}

#[cfg(test)]
mod tests {
    use super::super::results::OpeningCounts;
    use super::*;

    /// Each rule has its first seat's score, give or take five points, its draw rate, and whether it had books.
    fn answer_for(rules: &[(&str, f64, f64, bool)]) -> String {
        let (game, mut results): (Variant, _) = ("gomoku".parse().unwrap(), Results::default());
        let variants = rules.iter().map(|rule| game.with("opening", rule.0).unwrap()).collect_vec();
        for (variant, &(_, score, draws, has_books)) in variants.iter().zip(rules) {
            let figures = [(Figure::FirstSeat, score), (Figure::Lead, score - 0.5), (Figure::Draws, draws)];
            let row = Row {
                figures: figures.map(|(figure, mean)| (figure, [mean, mean - 0.05, mean + 0.05])).into(),
                openings: has_books.then_some(OpeningCounts { distinct: 9, playable: 4 }),
                ..Row::default()
            };
            results.rows.insert(variant.to_string(), row);
        }
        answers(&[(game, variants)], &results)
    }

    #[test]
    fn the_answer_claims_no_more_than_prepared_players_show() {
        let (pro, swap2) = (("pro", 0.8, 0.1, true), ("swap2", 0.55, 0.1, true));
        let text = answer_for(&[pro, ("swap", 0.58, 0.1, true), swap2, ("pie", 0.5, 0.1, false)]);
        assert!(text.contains("3 of its 4 rules") && !text.contains("`pie`"), "{text}");
        assert!(
            text.contains("fairest is `swap2`, where the first seat scores 55.0% [50.0, 60.0]"),
            "{text}"
        );
        assert!(text.contains("Within chance of it: `swap`.") && text.contains("| `pro` | 3 |"), "{text}");

        let drawn = ("pie", 0.5, 0.9, true);
        let text = answer_for(&[drawn, pro, swap2]);
        assert!(
            text.contains("fairest is `swap2`") && text.contains("fairer than the others beyond"),
            "{text}"
        );
        assert!(answer_for(&[drawn]).contains("no answer yet: each mostly draws"));
        assert!(answer_for(&[("pie", 0.5, 0.1, false)]).contains("no answer yet."));
    }
}
