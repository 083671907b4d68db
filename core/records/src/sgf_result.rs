//! The forms in which SGF's `RE` states a result.

use moku_games::Outcome;

/// The result by colour, which the text may leave open, or `None` if the form is unknown.
pub(crate) fn parse(text: &str) -> Option<Option<Outcome>> {
    let text = text.to_lowercase().replace(char::is_whitespace, "").replace([':', '\u{2013}'], "-");
    let after = |names: &[&str]| names.iter().find_map(|name| text.strip_prefix(name));
    let wins = |names| {
        after(names)
            .is_some_and(|rest| rest.is_empty() || ["+", "win", "won"].iter().any(|it| rest.starts_with(it)))
    };
    // Chinese and Japanese put "wins" or "loses" after the colour that they speak of.
    let subject = |verbs: &[char]| {
        let mut before = text[..text.find(verbs)?].chars().rev();
        before.find_map(|character| ["黑黒", "白"].iter().position(|signs| signs.contains(character)))
    };
    let winner = match text.as_str() {
        "" | "?" | "*" | "void" | "unknown" => return Some(None),
        "0" | "d" | "draw" | "b+draw" | "w+draw" | "jigo" | "1/2-1/2" | "½-½" | "0.5-0.5" => None,
        "1-0" => Some(0),
        "0-1" => Some(1),
        _ if wins(&["black", "b"]) => Some(0),
        _ if wins(&["white", "w"]) => Some(1),
        _ if text.contains(['胜', '勝']) => Some(subject(&['胜', '勝'])?),
        _ if text.contains(['负', '負']) => Some(1 - subject(&['负', '負'])?),
        _ if text.starts_with("draw") || text.ends_with(['和', '平']) => None,
        _ if ["和棋", "和局", "平局", "満局", "引分", "引き分け"].iter().any(|draw| text.contains(draw)) => {
            None
        }
        _ => return None,
    };
    Some(Some(winner.map_or(Outcome::Draw, |colour| Outcome::Win(colour as u8))))
}
