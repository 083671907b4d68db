//! The variants side by side.

use itertools::Itertools;
use moku_arena::Estimate;

use super::charts;
use super::html::{Html, html, list};
use crate::finding::{Finding, Findings};
use crate::verdict::{Kind, Verdict};
use crate::words::{bounds, percent, whole_percent};

/// A chart has this many colours.
const MOST_LINES: usize = 8;

pub fn badge(verdict: &Verdict) -> Html {
    let class = match verdict.kind {
        Kind::Favours => "favours",
        Kind::Even => "even",
        Kind::Drawish => "drawish",
        Kind::NotEnoughEvidence => "",
    };
    html!(r#"<span class="badge {}">{}</span>"#, class, verdict.headline())
}

pub fn figure(estimate: Estimate) -> Html {
    html!("{} <small>{}</small>", percent(estimate.mean), bounds(estimate.interval))
}

pub fn comparison(findings: &Findings) -> Html {
    let ranked = findings.ranked();
    let blanks =
        list("warnings", findings.blanks().map(|blank| format!("{}: {}", blank.game, blank.reason())));
    let Some(first) = ranked.first() else { return blanks };
    let budget =
        first.top.budget.as_ref().map_or("with random moves".into(), |top| format!("at a budget of {top}"));
    let (title, order) = match ranked.len() {
        1 => ("Result", ""),
        _ => (
            "Fairest first",
            " Variants that mostly draw come later, and those with a weak player last. Where intervals overlap, the order may be chance.",
        ),
    };
    let shown = &ranked[..ranked.len().min(MOST_LINES)];
    let trends = (ranked.len() > 1 && first.budgets.len() > 1).then(|| {
        html!(
            r#"<div class="columns"><div><h3>First seat's score by budget</h3>{}</div><div><h3>Draws by budget</h3>{}</div></div>{}"#,
            charts::compared(shown, |level| level.first_seat.estimate(), Some(first.top.par())),
            charts::compared(shown, |level| level.draws(), None),
            html!(r#"<p class="note">{}</p>"#, if shown.len() < ranked.len() { "The charts show the first eight." } else { "" }),
        )
    });
    html!(
        r#"<section class="card"><h2>{}</h2><p class="note">Measured {}. The dashed line is a fair share.{}</p>
<div class="rank head"><span>Variant</span><div class="ticks"><span>0%</span><span>First seat's score</span><span>100%</span></div><span></span><span>First seat's games</span></div>
{}{}{}</section>"#,
        title,
        budget,
        order,
        ranked.iter().map(|found| row(found)).collect::<Html>(),
        blanks,
        trends.unwrap_or_default(),
    )
}

fn row(found: &Finding) -> Html {
    let (top, score) = (&found.top, found.top.first_seat.estimate());
    let wins = top.seats.iter().enumerate();
    let mut parts = wins
        .map(|(place, seat)| (format!("series-{place}"), format!("{} seat wins", seat.name), seat.win_rate))
        .collect_vec();
    parts.insert(1, ("draws".into(), "draws".into(), top.draw_rate));
    let part = |(class, name, share): &(String, String, f64)| {
        html!(r#"<i class="{}" style="width:{1}" title="{2}: {1}"></i>"#, class, percent(*share), name)
    };
    let warnings = match found.warnings.len() {
        0 => String::new(),
        1 => "1 warning".into(),
        count => format!("{count} warnings"),
    };
    html!(
        r##"<div class="rank"><div class="name"><a href="#variant-{}">{}</a><br>{} <small>{}</small></div>
<div class="scale"><i class="par" style="left:{}"></i><i class="range" style="left:{};width:{}"></i><i class="point" style="left:{}"></i></div>
<div>{}</div><div><div class="split">{}</div><small>{} won, {} drawn, {} lost</small></div></div>"##,
        found.rank,
        found.title(),
        badge(&found.verdict),
        warnings,
        percent(top.par()),
        percent(score.interval[0]),
        percent(2.0 * score.half_width()),
        percent(score.mean),
        figure(score),
        parts.iter().filter(|(.., share)| *share > 0.0).map(part).collect::<Html>(),
        whole_percent(top.first_seat.win_rate),
        whole_percent(top.draw_rate),
        whole_percent((1.0 - top.first_seat.win_rate - top.draw_rate).abs()),
    )
}
