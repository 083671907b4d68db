/// A fault in what the user supplied, as opposed to a failure of the program or the machine.
/// Commands exit with status 2 for these, and 1 for all others.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub String);

/// Builds an `anyhow::Error` holding an [`InputError`], from `format!` arguments.
#[macro_export]
macro_rules! input_error {
    ($($arguments:tt)*) => { anyhow::Error::new($crate::InputError(format!($($arguments)*))) };
}

/// Returns an [`InputError`] from the enclosing function unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($arguments:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::input_error!($($arguments)*));
        }
    }};
}

/// Whether an [`InputError`] lies anywhere in the chain of causes.
pub fn is_input_error(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| cause.is::<InputError>())
}

/// As much of a user's word as is compared and repeated.
fn shortened(word: &str) -> String {
    word.chars().take(80).collect()
}

/// The one of `choices` that `given` may be a misspelling of.
pub fn nearest<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.7;
    let given = shortened(given).to_lowercase();
    let similarity = |choice: &str| strsim::jaro_winkler(&given, choice);
    let near = choices.into_iter().filter(|choice| similarity(choice) >= LEAST_SIMILARITY);
    near.max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
}

/// The error for a name that is not among `choices`. It suggests the nearest, and lists all if they are few.
pub fn unknown<'a>(what: &str, given: &str, choices: impl IntoIterator<Item = &'a str>) -> anyhow::Error {
    const MOST_LISTED: usize = 24;
    let choices: Vec<&str> = choices.into_iter().collect();
    let mut message = format!("unknown {what} `{}`", shortened(given));
    match nearest(given, choices.iter().copied()) {
        Some(nearest) => message += &format!("; did you mean `{nearest}`?"),
        None => message += ".",
    }
    if (1..=MOST_LISTED).contains(&choices.len()) {
        message += &format!(" The choices are: {}", choices.join(", "));
    }
    InputError(message).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use anyhow::Context;

    #[test]
    fn suggests_only_a_near_name() {
        let choices = ["gomoku", "renju"];
        assert!(unknown("game", "Renjuu", choices).to_string().contains("did you mean `renju`?"));
        assert!(!unknown("game", "chess", choices).to_string().contains("did you mean"));
    }

    #[test]
    fn context_keeps_the_blame() {
        let error = Err::<(), _>(input_error!("bad")).context("line 3").unwrap_err();
        assert!(is_input_error(&error));
        assert!(!is_input_error(&anyhow::anyhow!("disk full")));
    }
}
