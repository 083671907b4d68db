//! The variants side by side.

use itertools::Itertools;
use maud::{Markup, html};
use moku_arena::Estimate;

use super::charts;
use super::html::{list, table};
use crate::effects::Effect;
use crate::finding::{Finding, Findings};
use crate::verdict::{Kind, Verdict};
use crate::words::{bounds, percent, whole_percent};

/// A chart has this many colours.
const MOST_LINES: usize = 8;

pub fn badge(verdict: &Verdict) -> Markup {
    let class = match verdict.kind {
        Kind::Favours => "favours",
        Kind::Even => "even",
        Kind::Drawish => "drawish",
        Kind::NotEnoughEvidence => "",
    };
    html! { span.badge.(class) { (verdict.headline()) } }
}

pub fn figure(estimate: Estimate) -> Markup {
    html! { (percent(estimate.mean)) " " small { (bounds(estimate.interval)) } }
}

pub fn comparison(findings: &Findings) -> Markup {
    let ranked = findings.ranked();
    let blanks =
        list("warnings", findings.blanks().map(|blank| format!("{}: {}", blank.game, blank.reason())));
    let Some(first) = ranked.first() else { return blanks };
    let (is_many, shown) = (ranked.len() > 1, &ranked[..ranked.len().min(MOST_LINES)]);
    html! { section.card {
        h2 { (if is_many { "Fairest first" } else { "Result" }) }
        p.note {
            "Measured with each variant's strongest players. The dashed line is a fair share."
            @if is_many {
                " Variants that mostly draw come later, and those with a weak player last. A variant's place counts \
                 only those that are fairer beyond chance, so several may share one."
            }
        }
        .rank.head {
            span { "Variant" }
            .ticks { span { "0%" } span { "First seat's score" } span { "100%" } }
            span {} span { "First seat's games" }
        }
        @for found in &ranked { (row(found, is_many)) }
        (blanks)
        @if is_many && first.budgets.len() > 1 {
            @let scores = charts::compared(shown, |level| level.first_seat.estimate(), Some(first.top.par()));
            .columns {
                div { h3 { "First seat's score by budget, unprepared" } (scores) }
                div { h3 { "Draws by budget, unprepared" } (charts::compared(shown, |level| level.draws(), None)) }
            }
            p.note { @if shown.len() < ranked.len() { "The charts show the first eight." } }
        }
    } }
}

fn row(found: &Finding, has_place: bool) -> Markup {
    let (top, score) = (&found.top, found.top.first_seat.estimate());
    let wins = top.seats.iter().enumerate();
    let mut parts = wins
        .map(|(place, seat)| (format!("series-{place}"), format!("{} seat wins", seat.name), seat.win_rate))
        .collect_vec();
    parts.insert(1, ("draws".into(), "draws".into(), top.draw_rate));
    let (won, warnings) = (top.first_seat.win_rate, found.warnings.len());
    let [won, drawn, lost] = [won, top.draw_rate, (1.0 - won - top.draw_rate).abs()].map(whole_percent);
    html! { .rank {
        .name {
            @if has_place { (found.tier) ". " }
            a href={ "#variant-" (found.rank) } { (found.title()) } br;
            (badge(&found.verdict)) " "
            small { @if warnings > 0 { (warnings) " warning" } @if warnings > 1 { "s" } }
        }
        .scale {
            i.par style={ "left:" (percent(top.par())) } {}
            i.range style={ "left:" (percent(score.interval[0])) ";width:" (percent(2.0 * score.half_width())) } {}
            i.point style={ "left:" (percent(score.mean)) } {}
        }
        div { (figure(score)) }
        div {
            .split { @for (class, name, share) in parts.iter().filter(|(.., share)| *share > 0.0) {
                i class=(class) style={ "width:" (percent(*share)) } title={ (name) ": " (percent(*share)) } {}
            } }
            small { (won) " won, " (drawn) " drawn, " (lost) " lost" }
        }
    } }
}

pub fn effects(effects: &[Effect]) -> Markup {
    let rows = html! { @for effect in effects { tr {
        td { span.name { (effect.game) ": " (effect.parameter) " = " (effect.value) } } td { (effect.variants) }
        td { (figure(effect.first_seat)) } td { (figure(effect.draw_rate)) } td { (format!("{:.1}", effect.turns.mean)) }
    } } };
    html! { @if !effects.is_empty() { section.card {
        h2 { "What each parameter does" }
        p.note { "Each row is the mean over the variants that have that value." }
        (table(["Parameter", "Variants", "First seat", "Draws", "Turns"], rows))
    } } }
}
